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
		return newPrinter(slices.Contains(args, "--json"), stdout, stderr).finish(newReport(false, migrate.Outcome{}, usage))
	}

	chosen, run, planning := given.Push, (*migrate.Migration).Apply, parsed.Command() == "plan"
	if planning {
		chosen, run = given.Plan, (*migrate.Migration).Plan
	}
	out := newPrinter(chosen.JSON, stdout, stderr)
	migration, hash, err := prepare(chosen, parsed, out)
	var outcome migrate.Outcome
	if err == nil {
		outcome, err = run(migration, ctx)
	}
	result := newReport(planning, outcome, err)
	result.SchemaHash = hash
	return out.finish(result)
}

func prepare(chosen flags, parsed *kong.Context, reporter migrate.Reporter) (*migrate.Migration, string, error) {
	settings, err := chosen.settings(parsed)
	if err != nil {
		return nil, "", err
	}
	source, err := migrate.Load(settings)
	if err != nil {
		return nil, "", err
	}
	migration, err := migrate.New(settings, source, migrate.Options{Reporter: reporter})
	return migration, source.Hash(), err
}
