package cli

import (
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismaconfig"
)

type commands struct {
	Plan    planCommand      `cmd:"" help:"Print the SQL that a push would run, or with --migrations a deploy. Changes nothing."`
	Push    pushCommand      `cmd:"" help:"Bring the database to the schema."`
	Deploy  deployCommand    `cmd:"" help:"Apply the migrations that the database lacks."`
	Resolve resolveCommand   `cmd:"" help:"Record a migration as applied or as rolled back, without running it."`
	Version kong.VersionFlag `help:"Print the version."`
}

// command is a parsed command. complete adds its own flags to the settings that all share.
type command interface {
	shared() commonFlags
	complete(*migrate.Settings, *migrate.Options, *kong.Context) error
}

func (c commands) named(name string) command {
	return map[string]command{"plan": c.Plan, "push": c.Push, "deploy": c.Deploy, "resolve": c.Resolve}[name]
}

type pushCommand struct {
	Schema            string            `placeholder:"PATH" help:"A .prisma file or folder, or Prisma's config. Default: as in Prisma."`
	SchemaText        string            `placeholder:"TEXT" help:"The schema itself."`
	AcceptDataLoss    bool              `help:"Allow changes that discard stored values."`
	AcceptDataLossFor []string          `placeholder:"NAME" help:"Allow only these losses, such as User.nickname. Repeatable."`
	KeepRemoved       bool              `help:"Leave the tables, columns and enum values that the schema no longer names."`
	Renames           map[string]string `placeholder:"OLD=NEW" help:"Rename instead of dropping and adding. Repeatable."`
	IgnoreTables      []string          `placeholder:"PATTERN" help:"Tables that something else owns. Repeatable."`
	IgnoreEnums       []string          `placeholder:"PATTERN" help:"PostgreSQL enums that something else owns. Repeatable."`
	commonFlags
}

// fromProject asks the project in the working folder for a path that no flag has given.
func fromProject(path func(prismaconfig.Config) (string, error)) (string, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return path(prismaconfig.In(workDir))
}

func (c pushCommand) complete(s *migrate.Settings, _ *migrate.Options, parsed *kong.Context) (err error) {
	s.SchemaPath, s.SchemaText, s.AcceptDataLoss, s.AcceptDataLossFor = c.Schema, c.SchemaText, c.AcceptDataLoss, c.AcceptDataLossFor
	s.KeepRemoved, s.Renames, s.IgnoreTables, s.IgnoreEnums = c.KeepRemoved, c.Renames, c.IgnoreTables, c.IgnoreEnums
	if given(parsed, namesSource) {
		return nil
	}
	s.SchemaPath, err = fromProject(prismaconfig.Config.SchemaPath)
	return err
}

func namesSource(flag *kong.Flag) bool {
	return slices.Contains([]string{"schema", "schema-text", "migrations"}, flag.Name)
}

type folderFlag struct {
	Migrations string `placeholder:"DIR" help:"A migrations folder, or Prisma's config. Default, except for plan: as in Prisma."`
}

func (f folderFlag) orUsual(parsed *kong.Context) (string, error) {
	if given(parsed, namesSource) {
		return f.Migrations, nil
	}
	return fromProject(prismaconfig.Config.MigrationsPath)
}

type deployFlags struct {
	folderFlag
	Baseline string `placeholder:"NAME" help:"If the database has tables but no history, record the migrations up to this one as applied."`
}

type planCommand struct {
	pushCommand
	deployFlags
}

func (c planCommand) complete(s *migrate.Settings, options *migrate.Options, parsed *kong.Context) error {
	s.MigrationsPath, s.Baseline = c.Migrations, c.Baseline
	return c.pushCommand.complete(s, options, parsed)
}

type deployCommand struct {
	deployFlags
	commonFlags
}

func (c deployCommand) complete(s *migrate.Settings, _ *migrate.Options, parsed *kong.Context) (err error) {
	s.Baseline = c.Baseline
	s.MigrationsPath, err = c.orUsual(parsed)
	return err
}

type resolveCommand struct {
	folderFlag
	Applied    string `placeholder:"NAME" help:"A migration whose changes are all in the database."`
	RolledBack string `placeholder:"NAME" help:"A failed migration of which nothing is left, so that the next deploy runs it again."`
	commonFlags
}

func (c resolveCommand) complete(s *migrate.Settings, options *migrate.Options, parsed *kong.Context) (err error) {
	if (c.Applied == "") == (c.RolledBack == "") {
		return failure.New(failure.Permanent, "", "give either --applied or --rolled-back, with a migration's name")
	}
	options.Repair = &migrate.Repair{Migration: c.Applied + c.RolledBack, Applied: c.Applied != ""}
	s.MigrationsPath, err = c.orUsual(parsed)
	return err
}
