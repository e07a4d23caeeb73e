package sqlite

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

func quote(name string) string { return sqltext.Quote(`"`, name) }

func quoteAll(names []string) string { return sqltext.List(names, quote) }

func literal(text string) string { return sqltext.Quote("'", text) }

func place(name string) catalog.Name { return catalog.Name{Namespace: namespace, Name: name} }

// fold puts a name in upper case for comparing. SQLite ignores the case of ASCII letters only.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, name)
}

// temporaryName is the name of a table while a new one needs its own.
func temporaryName(table string) string { return "dbmigrate_old_" + table }

// primaryName is the catalog's name for a primary key, which has none in SQLite.
func primaryName(table string) string { return "primary key of " + table }

// SequenceName returns a name that matches no column's sequence, since columns have none.
func (Dialect) SequenceName(string, string) string { return "sqlite_sequence" }
