// Package cli is the command-line front of package migrate.
package cli

import (
	"context"
	"io"
	"runtime/debug"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate/local"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/version"
)

func newParser(grammar *commands, options ...kong.Option) *kong.Kong {
	return kong.Must(grammar, append(options,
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
	var grammar commands
	answered := false
	parsed, err := newParser(&grammar, kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true })).Parse(args)
	if answered {
		return 0
	}
	if err != nil {
		usage := usageFailure(err)
		return newPrinter(slices.Contains(args, "--json"), stdout, stderr).finish(migrate.Summarize(false, migrate.Outcome{}, usage))
	}

	name := parsed.Command()
	chosen := grammar.named(name)
	out := newPrinter(chosen.shared().JSON, stdout, stderr)
	settings, options := chosen.shared().settings(parsed), migrate.Options{Reporter: out, OpenFile: local.OpenFile}
	if err = chosen.complete(&settings, &options, parsed); err == nil {
		err = settings.Validate().Err(advice.Flags)
	}
	if err != nil {
		return out.finish(migrate.Summarize(false, migrate.Outcome{}, err))
	}
	if settings.MigrationsPath != "" {
		// Scripts may be most of the heap, and hold no pointers, so collecting often is cheap and keeps the peak near their size.
		debug.SetGCPercent(40)
	}
	out.success = func(summary migrate.Summary) string { return success(summary, settings, options.Repair) }
	return out.finish(migrate.Run(ctx, name == "plan", settings, options))
}
