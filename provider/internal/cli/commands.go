package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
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
	Schema            string            `placeholder:"PATH" help:"A .prisma file or a folder of them. Default: prisma/schema.prisma, schema.prisma or prisma/schema."`
	SchemaText        string            `placeholder:"TEXT" help:"The schema itself."`
	AcceptDataLoss    bool              `help:"Allow changes that discard stored values."`
	AcceptDataLossFor []string          `placeholder:"NAME" help:"Allow only these losses, such as User.nickname. Repeatable."`
	KeepRemoved       bool              `help:"Leave the tables, columns and enum values that the schema no longer names."`
	Renames           map[string]string `placeholder:"OLD=NEW" help:"Rename instead of dropping and adding. Repeatable."`
	IgnoreTables      []string          `placeholder:"PATTERN" help:"Tables that something else owns. Repeatable."`
	commonFlags
}

// usualPlaces are where Prisma looks for a schema.
var usualPlaces = []string{"prisma/schema.prisma", "schema.prisma", "prisma/schema"}

const usualMigrations = "prisma/migrations"

func (c pushCommand) complete(s *migrate.Settings, _ *migrate.Options, parsed *kong.Context) error {
	s.SchemaPath, s.SchemaText, s.AcceptDataLoss, s.AcceptDataLossFor = c.Schema, c.SchemaText, c.AcceptDataLoss, c.AcceptDataLossFor
	s.KeepRemoved, s.Renames, s.IgnoreTables = c.KeepRemoved, c.Renames, c.IgnoreTables
	if given(parsed, namesSource) {
		return nil
	}
	found := slices.IndexFunc(usualPlaces, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
	if found < 0 {
		return failure.New(failure.Permanent, "", "no schema is at %s", strings.Join(usualPlaces, ", ")).WithHint("Name it with --schema.")
	}
	s.SchemaPath = usualPlaces[found]
	return nil
}

func namesSource(flag *kong.Flag) bool {
	return slices.Contains([]string{"schema", "schema-text", "migrations"}, flag.Name)
}

type folderFlag struct {
	Migrations string `placeholder:"DIR" help:"A Prisma migrations folder. Default, except for plan: prisma/migrations."`
}

func (f folderFlag) orUsual(parsed *kong.Context) string {
	if given(parsed, namesSource) {
		return f.Migrations
	}
	return usualMigrations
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

func (c deployCommand) complete(s *migrate.Settings, _ *migrate.Options, parsed *kong.Context) error {
	s.MigrationsPath, s.Baseline = c.orUsual(parsed), c.Baseline
	return nil
}

type resolveCommand struct {
	folderFlag
	Applied    string `placeholder:"NAME" help:"A migration whose changes are all in the database."`
	RolledBack string `placeholder:"NAME" help:"A failed migration of which nothing is left, so that the next deploy runs it again."`
	commonFlags
}

func (c resolveCommand) complete(s *migrate.Settings, options *migrate.Options, parsed *kong.Context) error {
	if (c.Applied == "") == (c.RolledBack == "") {
		return failure.New(failure.Permanent, "", "give either --applied or --rolled-back, with a migration's name")
	}
	s.MigrationsPath, options.Repair = c.orUsual(parsed), &migrate.Repair{Migration: c.Applied + c.RolledBack, Applied: c.Applied != ""}
	return nil
}
