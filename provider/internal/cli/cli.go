// Package cli is the command-line front of package migrate.
package cli

import (
	"context"
	"io"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/version"
)

func newParser(given *commands, options ...kong.Option) *kong.Kong {
	return kong.Must(given, append(options,
		kong.Name("dbmigrate"),
		kong.Description("Pushes a Prisma schema to a database that may be asleep."),
		kong.Vars{"version": version.Version},
		// A password may start with a hyphen, and would otherwise be quoted as an unknown flag.
		kong.WithHyphenPrefixedParameters(true),
	)...)
}

// Grammar describes the commands and their flags.
func Grammar() *kong.Application { return newParser(&commands{}).Model }

// Run runs one command and returns its exit code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var given commands
	answered := false
	parsed, err := newParser(&given, kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true })).Parse(args)
	if answered {
		return 0
	}
	if err != nil {
		usage := failure.New(failure.Permanent, "", "%s", migrate.Scrub(err.Error())).WithHint("See dbmigrate --help.")
		return newPrinter(slices.Contains(args, "--json"), stdout, stderr).finish(migrate.Summarize(false, migrate.Outcome{}, usage))
	}

	chosen, planning := given.Push, parsed.Command() == "plan"
	if planning {
		chosen = given.Plan
	}
	out := newPrinter(chosen.JSON, stdout, stderr)
	settings, err := chosen.settings(parsed)
	if err != nil {
		return out.finish(migrate.Summarize(planning, migrate.Outcome{}, err))
	}
	return out.finish(migrate.Run(ctx, planning, settings, migrate.Options{Reporter: out}))
}
