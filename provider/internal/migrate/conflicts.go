package migrate

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
)

type option struct {
	name  string
	given bool
}

// conflicts finds the options that the chosen engine or source cannot honour. Ignoring one would
// leave the user believing in a safeguard that is not there.
func (s Settings) conflicts(unknown []string) Problems {
	var problems Problems
	reject := func(message string, options ...option) {
		for _, o := range options {
			if o.given {
				problems = append(problems, Problem{o.name, message})
			}
		}
	}
	pushOnly := []option{
		{"acceptDataLossFor", len(s.AcceptDataLossFor) > 0}, {"keepRemoved", s.KeepRemoved}, {"renames", len(s.Renames) > 0},
		{"ignoreTables", len(s.IgnoreTables) > 0}, {"ignoreEnums", len(s.IgnoreEnums) > 0},
		{"aws.snapshotBeforeDataLoss", s.AWS.SnapshotBeforeDataLoss},
	}
	reject(`must be "builtin" or "prisma"`, option{"engine", !slices.Contains([]string{"", Builtin, Prisma}, s.Engine)})
	reject("does not apply to a file: URL", option{"aws", s.AWS != AWS{} && connection.Provider(s.DatabaseURL) == connection.SQLite})
	switch {
	case s.UsesPrisma():
		reject("the prisma engine cannot honour this", append(pushOnly,
			option{"baseline", s.Baseline != ""}, option{"lockTimeout", s.LockTimeout != ""}, option{"createDatabase", !s.createsDatabase()},
			option{"aws.dataApi", s.AWS.DataAPI}, option{"aws.runnerFunction", s.AWS.RunnerFunction != ""})...)
		mode := s.Connection.SSLMode
		reject("the prisma engine cannot honour this; put Prisma's sslcert and sslaccept in databaseUrl",
			option{"connection.caCert", s.Connection.CACert != ""},
			option{"connection.sslMode", mode == connection.VerifyCA || mode == connection.VerifyFull})
		return problems
	case s.MigrationsPath != "":
		reject("applies to a push, and not to migrationsPath, whose scripts run as they are", pushOnly...)
	case !slices.Contains(unknown, "migrationsPath"):
		reject("needs migrationsPath", option{"baseline", s.Baseline != ""})
	}
	reject(`needs engine: "prisma"`, option{"prismaCommand", len(s.PrismaCommand) > 0 && !slices.Contains(unknown, "engine")})
	return problems
}
