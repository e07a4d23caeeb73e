package connection

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// The providers that a URL can name, as a schema spells them.
const (
	PostgreSQL = "postgresql"
	MySQL      = "mysql"
	SQLite     = "sqlite"
)

var schemes = map[string]string{"postgresql": PostgreSQL, "postgres": PostgreSQL, "mysql": MySQL, "file": SQLite}

// defaults are what a URL may leave out.
var defaults = map[string]Fields{PostgreSQL: {Port: 5432, Database: "postgres"}, MySQL: {Port: 3306}}

// Defaults returns the port that a provider's servers use, and the database that they come with, if any.
func Defaults(provider string) Fields { return defaults[provider] }

func scheme(rawURL string) string {
	name, _, _ := strings.Cut(strings.ToLower(trim(rawURL)), ":")
	return name
}

// Provider is the one that a URL is for, or nothing.
func Provider(rawURL string) string { return schemes[scheme(rawURL)] }

// advisedError is an error that names a setting. As an argument of advice.New, it keeps each front's spelling.
type advisedError struct{ advice.Text }

func (e advisedError) Error() string { return e.String() }

func wrongScheme(raw string) error {
	switch name := scheme(raw); {
	case strings.HasPrefix(raw, `"`), strings.HasPrefix(raw, "'"):
		return errors.New("the URL must not be in quotes")
	case name == "prisma", name == "prisma+postgres":
		return errors.New("a Prisma Accelerate URL cannot change a schema; give the direct postgresql:// URL")
	case name == "sqlserver", name == "mongodb", name == "mongodb+srv":
		return advisedError{advice.New(
			"the builtin engine does not cover a URL that starts with %s:; with no other connection setting, %s takes it",
			name, input.Engine.Is("prisma"))}
	}
	return errors.New("the URL must start with file:, mysql://, postgres:// or postgresql://")
}

// parseFile takes the path as it is written, with no escapes, as Prisma does.
func parseFile(raw string) (Params, error) {
	path, _, _ := strings.Cut(raw[len("file:"):], "?")
	if path = strings.TrimPrefix(path, "//"); path == "" || path == ":memory:" {
		return Params{}, errors.New("the URL must name a file, as in file:./dev.db")
	}
	return Params{Fields: Fields{Database: path}}, nil
}

// File is the path of a SQLite database. A relative one starts at the schema's folder, as in Prisma.
func (p Params) File(schemaPath string) string {
	if filepath.IsAbs(p.Database) {
		return filepath.Clean(p.Database)
	}
	return filepath.Join(folderOf(schemaPath), p.Database)
}

// folderOf also works once the schema has gone, as in a refresh from another checkout.
func folderOf(schemaPath string) string {
	if info, err := os.Stat(schemaPath); err == nil && !info.IsDir() || err != nil && filepath.Ext(schemaPath) == ".prisma" {
		return filepath.Dir(schemaPath)
	}
	return schemaPath
}
