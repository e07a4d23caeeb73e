package cli

import (
	"os"
	"reflect"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/engine"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismaconfig"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// command is one of the program's. Its flags are those of the inputs that name it, and its own.
type command struct {
	name, help string
	flags      []reflect.StructField
	// complete adds to the inputs' flags what its own flags and the project say.
	complete func(typedFlags, *settings.Settings, *migrate.Options) error
}

var commands = []command{
	{
		name: "plan", help: "Print the SQL that a push would run, or with --migrations a deploy. Changes nothing.", complete: completePlan,
		flags: []reflect.StructField{
			newFlag[string]("out", "FILE", "Also save the plan in this file, for review and for --plan."),
			newFlag[string]("format", "sql", "sql, json, or markdown for a pull request's comment."),
		},
	},
	{name: "push", help: "Bring the database to the schema.", complete: usualSchema},
	{name: "deploy", help: "Apply the migrations that the database lacks.", complete: usualMigrations},
	{
		name: "resolve", help: "Record a migration as applied or as rolled back, without running it.", complete: completeResolve,
		flags: []reflect.StructField{
			newFlag[string]("applied", "NAME", "A migration whose changes are all in the database."),
			newFlag[string]("rolled-back", "NAME", "A failed migration of which nothing is left, so that the next deploy runs it again."),
		},
	},
}

func usualSchema(flags typedFlags, given *settings.Settings, _ *migrate.Options) error {
	if slices.ContainsFunc(settings.Sources, flags.has) || meansCommand(given) {
		return nil
	}
	return fromProject(&given.SchemaPath, prismaconfig.Config.SchemaPath)
}

func completePlan(flags typedFlags, given *settings.Settings, options *migrate.Options) error {
	switch format := flags.text("format"); {
	case flags["format"] != nil && !slices.Contains([]string{sqlFormat, jsonFormat, markdownFormat}, format):
		return failure.New(failure.Permanent, "", "--format: must be one of sql, json, markdown")
	case flags["json"] == true && format != "" && format != jsonFormat:
		return failure.New(failure.Permanent, "", "give either --json or --format %s, not both", format)
	case flags["out"] == "":
		return failure.New(failure.Permanent, "", "--out: needs the name of a file")
	case flags["out"] != nil && given.UsesCommand():
		return failure.New(failure.Permanent, "", "--out: the command engine has no plan to save")
	case flags["out"] != nil && flags.has(input.PlanPath):
		return failure.New(failure.Permanent, "", "give either --out, to save a plan, or --plan, to check one")
	}
	options.SavePlan = flags["out"] != nil
	return usualSchema(flags, given, options)
}

func usualMigrations(flags typedFlags, given *settings.Settings, _ *migrate.Options) error {
	if flags.has(input.MigrationsPath) || meansCommand(given) {
		return nil
	}
	return fromProject(&given.MigrationsPath, prismaconfig.Config.MigrationsPath)
}

// meansCommand is true even if one of the two flags is missing, so that the error is about that, and not about a Prisma project.
func meansCommand(given *settings.Settings) bool {
	return given.UsesCommand() || len(given.Command) > 0
}

// fromProject asks the project in the working folder for a path.
func fromProject(path *string, find func(prismaconfig.Config) (string, error)) error {
	workDir, err := os.Getwd()
	if err == nil {
		*path, err = find(prismaconfig.In(workDir))
	}
	return err
}

func completeResolve(flags typedFlags, given *settings.Settings, options *migrate.Options) error {
	applied, rolledBack := flags.text("applied"), flags.text("rolled-back")
	if (applied == "") == (rolledBack == "") {
		return failure.New(failure.Permanent, "", "give either --applied or --rolled-back, with a migration's name")
	}
	options.Repair = &engine.Repair{Migration: applied + rolledBack, Applied: applied != ""}
	return usualMigrations(flags, given, options)
}
