package sqlite

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// definition is a parsed CREATE TABLE statement. SQLite keeps checks, collations and the like only as this text, so a rebuild
// edits it and leaves the rest as it was written.
type definition struct {
	columns     []*columnDefinition
	constraints []*clause
	// options follow the parentheses: STRICT and WITHOUT ROWID.
	options string
}

type columnDefinition struct {
	name, declared string
	clauses        []*clause
}

// clause is one constraint of a column or a table.
type clause struct {
	// kind is the clause's first keyword, after any CONSTRAINT and its name.
	kind, sql string
	// columns are the columns of a key, or the column that the clause is written on.
	columns []string
}

const (
	kindPrimary    = "PRIMARY"
	kindUnique     = "UNIQUE"
	kindCheck      = "CHECK"
	kindForeign    = "FOREIGN"
	kindReferences = "REFERENCES"
	kindDefault    = "DEFAULT"
	kindNotNull    = "NOT"
)

var (
	tableKinds  = []string{"CONSTRAINT", kindPrimary, kindUnique, kindCheck, kindForeign}
	columnKinds = []string{
		"CONSTRAINT", kindPrimary, kindUnique, kindCheck, kindReferences, kindDefault, kindNotNull, "NULL", "COLLATE", "GENERATED", "AS",
	}
)

func parseDefinition(sql string) *definition {
	parts, rest := items(tokens(sql))
	d := &definition{options: sqlscan.Span(sql, rest)}
	for _, part := range parts {
		if part[0].Is(tableKinds...) {
			_, clauses := splitClauses(sql, part, tableKinds)
			d.constraints = append(d.constraints, clauses...)
			continue
		}
		column := &columnDefinition{name: part[0].Name()}
		column.declared, column.clauses = splitClauses(sql, part[1:], columnKinds)
		for _, c := range column.clauses {
			c.columns = []string{column.name}
		}
		d.columns = append(d.columns, column)
	}
	return d
}

// splitClauses divides tokens into clauses, and also returns the text before the first.
func splitClauses(sql string, list []sqlscan.Token, kinds []string) (head string, clauses []*clause) {
	var places []int
	for i := 0; i < len(list); i++ {
		switch {
		case list[i].Is("("):
			i = sqlscan.Closing(list, i)
		case !list[i].Is(kinds...), sqlscan.Starts(list[i:], "NOT DEFERRABLE"):
		case i > 0 && list[i-1].Is("NOT", "SET", "ALWAYS", "-", "+"), i > 0 && sqlscan.Starts(list[i-1:], "DEFAULT NULL"),
			i > 1 && list[i-2].Is("CONSTRAINT"):
		default:
			places = append(places, i)
		}
	}
	places = append(places, len(list))
	for n, from := range places[:len(places)-1] {
		own := list[from:places[n+1]]
		c := &clause{kind: fold(own[0].Text), sql: sqlscan.Span(sql, own)}
		if c.kind == "CONSTRAINT" && len(own) > 2 {
			c.kind = fold(own[2].Text)
		}
		if c.kind == kindPrimary || c.kind == kindUnique {
			parts, _ := items(own)
			c.columns = sqltext.Each(parts, func(part []sqlscan.Token) string { return sqlscan.Unwrap(part)[0].Name() })
		}
		clauses = append(clauses, c)
	}
	return sqlscan.Span(sql, list[:places[0]]), clauses
}

// clauses returns those of the kinds, in the order in which they are written.
func (d *definition) clauses(kinds ...string) []*clause {
	var all []*clause
	for _, column := range d.columns {
		all = append(all, column.clauses...)
	}
	return slices.DeleteFunc(append(all, d.constraints...), func(c *clause) bool { return !slices.Contains(kinds, c.kind) })
}

func (d *definition) remove(gone *clause) {
	same := func(c *clause) bool { return c == gone }
	d.constraints = slices.DeleteFunc(d.constraints, same)
	for _, column := range d.columns {
		column.clauses = slices.DeleteFunc(column.clauses, same)
	}
}

func (d *definition) column(name string) *columnDefinition {
	return d.columns[slices.IndexFunc(d.columns, func(c *columnDefinition) bool { return fold(c.name) == fold(name) })]
}

func (d *definition) hasRowid() bool { return sqlscan.Index(tokens(d.options), "ROWID") < 0 }

// rowidColumn is the column that is an alias of the rowid, if one is.
func (d *definition) rowidColumn() string {
	for _, key := range d.clauses(kindPrimary) {
		list := tokens(key.sql)
		// For compatibility with an old bug, SQLite takes "INTEGER PRIMARY KEY DESC" for an ordinary column.
		descending := sqlscan.Index(list, "DESC") >= 0 && sqlscan.Index(list, "(") < 0
		if len(key.columns) == 1 && d.hasRowid() && !descending && fold(d.column(key.columns[0]).declared) == typeInt {
			return d.column(key.columns[0]).name
		}
	}
	return ""
}

func (d *definition) hasAutoincrement() bool {
	return slices.ContainsFunc(d.clauses(kindPrimary), func(c *clause) bool { return sqlscan.Index(tokens(c.sql), "AUTOINCREMENT") >= 0 })
}

func (c *clause) String() string { return c.sql }

func (c *columnDefinition) String() string {
	parts := append([]string{quote(c.name), c.declared}, sqltext.Each(c.clauses, (*clause).String)...)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func (d *definition) create(table string) string {
	lines := append(sqltext.Each(d.columns, (*columnDefinition).String), sqltext.Each(d.constraints, (*clause).String)...)
	return strings.TrimSpace("CREATE TABLE " + quote(table) + " (\n    " + strings.Join(lines, ",\n    ") + "\n) " + d.options)
}
