package sqlite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// rebuild renames a table, creates it again and copies the rows. It restores the triggers only afterwards, so that none fires.
func (r *renderer) rebuild(e *edit) []string {
	name := e.From.OldName.Name
	old := temporaryName(name)
	statements := []string{legacyOn, renameTable(name, old), legacyOff, e.create(name)}
	if e.hasAutoincrement() {
		statements = append(statements, fmt.Sprintf("UPDATE sqlite_sequence SET name = %s WHERE name = %s", literal(name), literal(old)))
	}
	columns, values := r.copied(e)
	// OR ABORT overrides a hand-made ON CONFLICT, which could skip or replace rows.
	statements = append(statements,
		fmt.Sprintf("INSERT OR ABORT INTO %s (%s) SELECT %s FROM %s",
			quote(name), quoteAll(columns), strings.Join(values, ", "), quote(old)),
		"DROP TABLE "+quote(old))
	for _, o := range slices.Concat(r.stored.on("index", name), r.stored.on("trigger", name)) {
		if o.kind == "trigger" || !r.droppedIndexes[o.name] {
			statements = append(statements, sqlscan.Span(o.sql, tokens(o.sql)))
		}
	}
	return statements
}

// copied returns the new table's columns that take a value from the old one, and those values.
func (r *renderer) copied(e *edit) (columns, values []string) {
	for _, from := range e.From.Columns {
		if !from.Generated && !slices.Contains(e.dropped, from.OldName) {
			columns, values = append(columns, from.OldName), append(values, valueAfterPush(r.plan, from, e.To.Column(from.Name)))
		}
	}
	// Full-text indexes refer to rows by rowid. Any of its three names may be taken by a column.
	for _, rowid := range []string{"rowid", "_rowid_", "oid"} {
		taken := func(c *catalog.Column) bool { return fold(c.Name) == fold(rowid) || fold(c.OldName) == fold(rowid) }
		if e.hasRowid() && !slices.Contains(columns, e.rowidColumn()) &&
			!slices.ContainsFunc(slices.Concat(e.From.Columns, e.To.Columns), taken) {
			return append(columns, rowid), append(values, rowid)
		}
	}
	if len(columns) == 0 {
		first := e.To.Columns[0]
		return []string{first.Name}, []string{initialValue(first)}
	}
	return columns, values
}

// valueAfterPush is a live column's value after the push. to is nil for a column that is only kept.
func valueAfterPush(p *plan.Plan, from, to *catalog.Column) string {
	value := quote(from.OldName)
	if renames := valueRenames(p, from); len(renames) > 0 {
		cases := sqltext.Each(renames, func(name valueRename) string { return "WHEN " + literal(name.From) + " THEN " + literal(name.To) })
		return "CASE " + value + " COLLATE BINARY " + strings.Join(cases, " ") + " ELSE " + value + " END"
	}
	if to != nil && from.Type.Name != to.Type.Name && p.Conversion(from) == plan.Cast {
		return forColumn(castTo(to.Type).value, value)
	}
	return value
}

// initialValue is a new column's value in the rows that are already there.
func initialValue(column *catalog.Column) string {
	switch {
	case column.Autoincrement:
		return "row_number() OVER ()"
	case column.Default != "":
		return column.Default
	}
	return "NULL"
}

// valueRename is an enum value's stored name and its new one.
type valueRename struct{ From, To string }

// valueRenames lists the values of the column's enum that get a new name.
func valueRenames(p *plan.Plan, column *catalog.Column) (renames []valueRename) {
	for _, enum := range p.Live.Enums {
		for i, value := range enum.Values {
			if enum.Name == column.Type.Enum && value != enum.OldValues[i] {
				renames = append(renames, valueRename{enum.OldValues[i], value})
			}
		}
	}
	return renames
}
