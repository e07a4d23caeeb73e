package migrate

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

type option struct {
	input *input.Input
	given bool
}

// conflicts finds the options that the chosen engine or source cannot honour. Ignoring one would
// leave the user believing in a safeguard that is not there.
func (s Settings) conflicts(unknown []string) Problems {
	var problems Problems
	reject := func(message advice.Text, options ...option) {
		for _, o := range options {
			if o.given {
				problems = append(problems, Problem{o.input, message})
			}
		}
	}
	pushOnly := []option{
		{input.AcceptDataLossFor, len(s.AcceptDataLossFor) > 0}, {input.KeepRemoved, s.KeepRemoved}, {input.Renames, len(s.Renames) > 0},
		{input.IgnoreTables, len(s.IgnoreTables) > 0}, {input.IgnoreEnums, len(s.IgnoreEnums) > 0},
		{input.SnapshotBeforeDataLoss, s.AWS.SnapshotBeforeDataLoss},
	}
	reject(advice.Plain(`must be "builtin" or "prisma"`), option{input.Engine, !slices.Contains([]string{"", Builtin, Prisma}, s.Engine)})
	reject(advice.Plain("does not apply to a file: URL"), option{input.AWS, s.AWS != AWS{} && connection.Provider(s.DatabaseURL) == connection.SQLite})
	switch {
	case s.UsesPrisma():
		reject(advice.Plain("the prisma engine cannot honour this"), append(pushOnly,
			option{input.Baseline, s.Baseline != ""}, option{input.LockTimeout, s.LockTimeout != ""}, option{input.CreateDatabase, !s.createsDatabase()},
			option{input.DataAPI, s.AWS.DataAPI}, option{input.RunnerFunction, s.AWS.RunnerFunction != ""})...)
		mode := s.Connection.SSLMode
		reject(advice.New("the prisma engine cannot honour this; put Prisma's sslcert and sslaccept in %s", input.DatabaseURL),
			option{input.CACert, s.Connection.CACert != ""},
			option{input.SSLMode, mode == connection.VerifyCA || mode == connection.VerifyFull})
		return problems
	case s.MigrationsPath != "":
		reject(advice.New("applies to a push, and not to %s, whose scripts run as they are", input.MigrationsPath), pushOnly...)
	case !slices.Contains(unknown, "migrationsPath"):
		reject(advice.New("needs %s", input.MigrationsPath), option{input.Baseline, s.Baseline != ""})
	}
	reject(advice.New("needs %s", input.Engine.Is(Prisma)), option{input.PrismaCommand, len(s.PrismaCommand) > 0 && !slices.Contains(unknown, "engine")})
	return problems
}
