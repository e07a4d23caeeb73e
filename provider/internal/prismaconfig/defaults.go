package prismaconfig

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// usualPlaces are where Prisma looks for a schema that nothing names.
var usualPlaces = []string{"prisma/schema.prisma", "schema.prisma", "prisma/schema"}

// SchemaPath is the project's schema: the one that it names, or else the one in a usual place.
func (c Config) SchemaPath() (string, error) {
	switch {
	case c.Schema.Certainty != Literal:
		return "", c.Refusal("schema").WithHint("Give the schema's own path as %s.", input.SchemaPath)
	case c.Schema.Value != "":
		return Shown(c.Schema.Value), nil
	}
	found := slices.IndexFunc(usualPlaces, func(place string) bool { return exists(filepath.Join(c.Root, place)) })
	if found < 0 {
		return "", failure.New(failure.Permanent, "", "no schema is at %s", strings.Join(usualPlaces, ", ")).
			WithHint("Name it with %s.", input.SchemaPath)
	}
	return Shown(filepath.Join(c.Root, usualPlaces[found])), nil
}

// MigrationsPath is the project's migrations folder: the one that it names, or else the one beside its schema.
func (c Config) MigrationsPath() (string, error) {
	hint := advice.New("Give the folder's own path as %s.", input.MigrationsPath)
	switch {
	case c.Migrations.Certainty != Literal:
		return "", c.Refusal("migrations.path").WithHint("%s", hint)
	case c.Migrations.Value != "":
		return Shown(c.Migrations.Value), nil
	case c.Schema.Certainty != Literal:
		return "", c.Refusal("schema").WithHint("The migrations are beside the schema. %s", hint)
	}
	usual := filepath.Join(c.Root, "prisma", "migrations")
	places := []string{usual, filepath.Join(c.Root, "prisma", "schema", "migrations")}
	if schema := c.Schema.Value; schema != "" {
		// Prisma puts them beside the file with the datasource. Before 6.6, it put them beside a folder of schema files.
		places = []string{filepath.Join(datasourceFolder(schema), "migrations"), filepath.Join(filepath.Dir(schema), "migrations"), usual}
	} else if isFile(filepath.Join(c.Root, "schema.prisma")) {
		places = append(places, filepath.Join(c.Root, "migrations"))
	}
	return Shown(places[max(slices.IndexFunc(places, exists), 0)]), nil
}

func datasourceFolder(schema string) string {
	// A schema that cannot be read leaves the other places to try.
	files, _ := psl.Read(schema)
	if i := slices.IndexFunc(files, psl.HasDatasource); i >= 0 {
		return filepath.Dir(files[i].Name)
	}
	return schema
}

// Doubt says why the settings of that name are not known.
func (c Config) Doubt(setting string) string {
	if c.Unreadable != nil {
		return fmt.Sprintf("%s is not known, since %s cannot be read (%v)", setting, Shown(c.File), c.Unreadable)
	}
	return fmt.Sprintf("%s is not known, since %s computes it and only literal values are read", setting, Shown(c.File))
}

// Refusal is the failure of a run that needs a setting which is not Literal.
func (c Config) Refusal(setting string) *failure.Error {
	return failure.New(failure.Permanent, "", "Prisma's setting %s", c.Doubt(setting))
}

// Shown is an absolute path as a user would type it in the working folder.
func Shown(path string) string {
	workDir, _ := os.Getwd()
	if !Within(workDir, path) {
		return path
	}
	relative, _ := filepath.Rel(workDir, path)
	return cmp.Or(relative, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
