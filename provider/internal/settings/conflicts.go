package settings

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// conflicts finds the inputs that the chosen engine or source cannot honour. Ignoring one would
// leave the user believing in a safeguard that is not there.
func (s Settings) conflicts(unknown []string) Problems {
	var problems Problems
	if s.UsesAWS() && connection.Provider(s.URL()) == connection.SQLite {
		problems.add(input.AWS, "does not apply to a file: URL")
	}
	if s.UsesPrisma() && s.MigrationsPath != "" && s.HasSchema() {
		problems.add(input.MigrationsPath, "the prisma engine takes either a schema or %s, not both", input.MigrationsPath)
	}
	for _, g := range s.given() {
		switch {
		case s.UsesCommand():
			problems = append(problems, s.commandConflicts(g.Input)...)
		case s.UsesPrisma():
			if !g.HonouredBy(input.PrismaEngine) {
				problems.add(g.Input, "the prisma engine cannot honour this")
			} else if g.Input == input.CACert || g.Input == input.SSLMode && s.verifiesServer() {
				problems.add(g.Input, "the prisma engine cannot honour this; put Prisma's sslcert and sslaccept in %s", input.DatabaseURL)
			}
		case !g.HonouredBy(input.PushEngine | input.DeployEngine):
			needed := EngineCommand
			if g.HonouredBy(input.PrismaEngine) {
				needed = EnginePrisma
			}
			if !slices.Contains(unknown, input.Engine.Path()) {
				problems.add(g.Input, "needs %s", input.Engine.Is(needed))
			}
		case s.MigrationsPath != "":
			problems = append(problems, s.scriptConflicts(g.Input, unknown)...)
		case !g.HonouredBy(input.PushEngine) && !slices.Contains(unknown, input.MigrationsPath.Path()):
			problems.add(g.Input, "needs %s", input.MigrationsPath)
		}
	}
	return problems
}

// scriptConflicts checks an input that is given beside migrations.
func (s Settings) scriptConflicts(in *input.Input, unknown []string) (problems Problems) {
	switch in {
	case input.AcceptDataLossFor, input.SnapshotBeforeDataLoss:
		if !s.GuardScripts && !slices.Contains(unknown, input.GuardScripts.Path()) {
			problems.add(in, "needs %s, without which the scripts of %s run as they are", input.GuardScripts, input.MigrationsPath)
		}
		return problems
	case input.IgnoreTables, input.IgnoreEnums:
		// These narrow the comparison with the schema.
		if s.HasSchema() || slices.Contains(unknown, input.SchemaPath.Path()) || slices.Contains(unknown, input.SchemaText.Path()) {
			return nil
		}
	}
	if !in.HonouredBy(input.DeployEngine) {
		problems.add(in, "applies to a push, and not to %s, whose scripts run as they are", input.MigrationsPath)
	}
	return problems
}

func (s Settings) verifiesServer() bool {
	return s.Connection.SSLMode == SSLModeVerifyCa || s.Connection.SSLMode == SSLModeVerifyFull
}
