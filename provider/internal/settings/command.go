package settings

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// UsesCommand reports whether a command of the user's does the work.
func (s Settings) UsesCommand() bool { return s.Engine == EngineCommand }

// URL is databaseUrl as our own drivers read it. Under the command engine, that may be written for the tool.
func (s Settings) URL() string {
	if s.UsesCommand() {
		return connection.FromTool(s.DatabaseURL)
	}
	return s.DatabaseURL
}

func (s Settings) commandProblems(unknown []string) (problems Problems) {
	switch {
	case !s.UsesCommand() || slices.Contains(unknown, input.Command.Path()):
	case len(s.Command) == 0 || s.Command[0] == "":
		problems.add(input.Command, "give the program and its arguments, as in %s", input.Command.Is([]string{"alembic", "upgrade", "head"}))
	case strings.Contains(strings.Join(s.Command, ""), "\x00"):
		problems.add(input.Command, "must not hold a NUL character")
	}
	return problems
}

// commandConflicts checks an input that is given under the command engine.
func (s Settings) commandConflicts(in *input.Input) (problems Problems) {
	asksForTLS := in == input.CACert ||
		in == input.SSLMode && s.Connection.SSLMode != SSLModeDisable && s.Connection.SSLMode != SSLModePrefer
	switch {
	case !in.HonouredBy(input.CommandEngine):
		problems.add(in, "the command engine cannot honour this")
	case asksForTLS && connection.Provider(s.URL()) == connection.MySQL:
		// Each MySQL driver has its own names for these, and some pass over those of the others.
		problems.add(in, "the command engine cannot honour this on MySQL; put the driver's own TLS parameters in %s", input.DatabaseURL)
	}
	return problems
}
