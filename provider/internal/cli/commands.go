package cli

import (
	"os"
	"reflect"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/engine"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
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
	{name: "plan", help: "Print the SQL that a push would run, or with --migrations a deploy. Changes nothing.", complete: usualSchema},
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
	return fromProject(flags, &given.SchemaPath, prismaconfig.Config.SchemaPath)
}

func usualMigrations(flags typedFlags, given *settings.Settings, _ *migrate.Options) error {
	return fromProject(flags, &given.MigrationsPath, prismaconfig.Config.MigrationsPath)
}

// fromProject asks the project in the working folder for a path, unless a flag names a source.
func fromProject(flags typedFlags, path *string, find func(prismaconfig.Config) (string, error)) error {
	if slices.ContainsFunc(settings.Sources, flags.has) {
		return nil
	}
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
