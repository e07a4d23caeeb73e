package postgres

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// nameLimit is the number of bytes to which the server truncates a name.
const nameLimit = 63

func quote(name string) string { return sqltext.Quote(`"`, name) }

func quoteAll(names []string) string { return sqltext.List(names, quote) }

// literal writes text with a backslash as an escape string, which reads the same whatever standard_conforming_strings is.
func literal(text string) string {
	text = sqltext.Quote("'", text)
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(text, `\`, `\\`)
	}
	return text
}

func qualified(name catalog.Name) string { return quote(name.Namespace) + "." + quote(name.Name) }

// name leaves out "public" where the search path starts with it. A name that starts with pg_ keeps it, since pg_catalog is searched first.
func (d Dialect) name(name catalog.Name) string {
	if name.Namespace == "public" && d.home() == "public" && !strings.HasPrefix(name.Name, "pg_") {
		return quote(name.Name)
	}
	return qualified(name)
}

// typeName qualifies a name in lower case, which a built-in type such as "interval" would shadow.
func (d Dialect) typeName(name catalog.Name) string {
	if name.Name == strings.ToLower(name.Name) {
		return qualified(name)
	}
	return d.name(name)
}

// SequenceName shortens the longer of the two names until the whole fits, as the server does.
func (Dialect) SequenceName(table, column string) string {
	t, c := len(table), len(column)
	for t+c > nameLimit-len("__seq") {
		if t > c {
			t--
		} else {
			c--
		}
	}
	return sqltext.Truncate(table, t) + "_" + sqltext.Truncate(column, c) + "_seq"
}

// Literal writes text as a SQL string, for a transport that wraps statements in others.
func Literal(text string) string { return literal(text) }
