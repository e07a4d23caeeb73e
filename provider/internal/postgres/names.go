package postgres

import (
	"strings"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// nameLimit is the number of bytes after which the server cuts a name.
const nameLimit = 63

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteAll(names []string) string { return join(names, quote) }

// literal uses the escape form where there is a backslash, which reads the same under any setting.
func literal(text string) string {
	text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(text, `\`, `\\`)
	}
	return text
}

func join[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, ", ")
}

func qualified(name catalog.Name) string { return quote(name.Namespace) + "." + quote(name.Name) }

// name leaves out "public" where it goes without saying. The system's own names are found first,
// and all start with pg_.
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

// clip cuts a name to at most limit bytes, between characters.
func clip(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	for !utf8.RuneStart(name[limit]) {
		limit--
	}
	return name[:limit]
}

func suffixed(name, suffix string) string { return clip(name, nameLimit-len(suffix)) + suffix }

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
	return clip(table, t) + "_" + clip(column, c) + "_seq"
}

// Literal writes text as a SQL string, for a transport that wraps statements in others.
func Literal(text string) string { return literal(text) }
