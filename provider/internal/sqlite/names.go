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

// fold gives names that SQLite takes for the same one spelling. It knows the case of ASCII letters only.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, name)
}

// interim is the name of a table while its own is needed.
func interim(table string) string { return "dbmigrate_old_" + table }

// primaryName stands in for the name that a primary key does not have.
func primaryName(table string) string { return "primary key of " + table }
