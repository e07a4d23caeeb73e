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
	if s.UsesAWS() && connection.Provider(s.DatabaseURL) == connection.SQLite {
		problems.add(input.AWS, "does not apply to a file: URL")
	}
	for _, g := range s.given() {
		switch {
		case s.UsesPrisma():
			if !g.HonouredBy(input.PrismaEngine) {
				problems.add(g.Input, "the prisma engine cannot honour this")
			} else if g.Input == input.CACert || g.Input == input.SSLMode && s.verifiesServer() {
				problems.add(g.Input, "the prisma engine cannot honour this; put Prisma's sslcert and sslaccept in %s", input.DatabaseURL)
			}
		case !g.HonouredBy(input.PushEngine | input.DeployEngine):
			if !slices.Contains(unknown, input.Engine.Path()) {
				problems.add(g.Input, "needs %s", input.Engine.Is(EnginePrisma))
			}
		case s.MigrationsPath != "":
			if !g.HonouredBy(input.DeployEngine) {
				problems.add(g.Input, "applies to a push, and not to %s, whose scripts run as they are", input.MigrationsPath)
			}
		case !g.HonouredBy(input.PushEngine) && !slices.Contains(unknown, input.MigrationsPath.Path()):
			problems.add(g.Input, "needs %s", input.MigrationsPath)
		}
	}
	return problems
}

func (s Settings) verifiesServer() bool {
	return s.Connection.SSLMode == SSLModeVerifyCa || s.Connection.SSLMode == SSLModeVerifyFull
}
