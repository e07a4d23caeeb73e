package scriptreview

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// clause is a run of a statement's tokens. Its methods accept any tokens at all, since the server has yet to see the statement.
// Phrases are as for sqlscan.Starts.
type clause []sqlscan.Token

func (c clause) starts(phrases ...string) bool { return sqlscan.Starts(c, phrases...) }

// take moves past the first of the phrases with which the clause starts.
func (c *clause) take(phrases ...string) bool {
	for _, phrase := range phrases {
		if c.starts(phrase) {
			*c = (*c)[strings.Count(phrase, " ")+1:]
			return true
		}
	}
	return false
}

// skip moves past any number of the phrases.
func (c *clause) skip(phrases ...string) {
	for c.take(phrases...) {
	}
}

// name also takes a string, since SQLite reads one as a name, and so does MySQL under ANSI_QUOTES.
func (c *clause) name() string {
	if len(*c) == 0 || !(*c)[0].IsName() && (*c)[0].Kind != sqlscan.String {
		return ""
	}
	name := (*c)[0].Name()
	*c = (*c)[1:]
	return name
}

// qualified takes a name with any qualifiers, and keeps the last of those.
func (c *clause) qualified() catalog.Name {
	name := catalog.Name{Name: c.name()}
	for c.take(".") {
		name = catalog.Name{Namespace: name.Name, Name: c.name()}
	}
	return name
}

// group takes what is in the parentheses with which the clause starts. Without any, it returns nil.
func (c *clause) group() clause {
	if !c.starts("(") {
		return nil
	}
	end := sqlscan.Closing(*c, 0)
	inner := (*c)[1:max(end, 1)]
	*c = (*c)[end+1:]
	return inner
}

// index is the place of the first of the phrases outside brackets, or else the clause's length.
func (c clause) index(phrases ...string) int {
	depth := 0
	for i, token := range c {
		if depth == 0 && (i == 0 || c[i-1].Text != ".") && c[i:].starts(phrases...) {
			return i
		}
		switch token.Text {
		case "(", "[":
			depth++
		case ")", "]":
			depth--
		}
	}
	return len(c)
}

func (c clause) has(phrases ...string) bool { return c.index(phrases...) < len(c) }

// cut divides the clause in front of the first of the phrases outside brackets.
func (c clause) cut(phrases ...string) (before, rest clause) {
	at := c.index(phrases...)
	return c[:at], c[at:]
}

// after is what follows the first of the phrases outside brackets.
func (c clause) after(phrases ...string) clause {
	_, rest := c.cut(phrases...)
	rest.take(phrases...)
	return rest
}

// items divides the clause at its commas.
func (c clause) items() (items []clause) {
	for len(c) > 0 {
		var item clause
		item, c = c.cut(",")
		c.take(",")
		items = append(items, item)
	}
	return items
}

// names has the name with which each item starts.
func (c clause) names() (names []string) {
	for _, item := range c.items() {
		names = append(names, item.name())
	}
	return names
}

func (c clause) unwrapped() clause { return sqlscan.Unwrap(c) }

// alwaysTrue recognises the conditions that people write to mean every row.
func (c clause) alwaysTrue() bool {
	switch c = c.unwrapped(); len(c) {
	case 1:
		return c[0].Is("TRUE") || c[0].Text == "1"
	case 3:
		return c[0].Kind == sqlscan.Number && c[1].Is("=") && c[0].Text == c[2].Text
	}
	return false
}

// filters reports whether a WHERE or a LIMIT in the clause may leave out some rows.
func (c clause) filters() bool {
	condition, _ := c.after("WHERE").cut("RETURNING", "ORDER BY")
	return c.has("LIMIT") || c.has("WHERE") && !condition.alwaysTrue()
}
