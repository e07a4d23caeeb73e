package backfill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/keyset"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const rowHint = "Correct the row or the expression, then push again. Nothing has been dropped."

// toFill are the entries whose columns must have their values when the phase ends. A column that is going away needs them only
// while the old application runs.
func (t Table) toFill(phase plan.Phase) []entry {
	return slices.DeleteFunc(slices.Clone(t.entries), func(e entry) bool {
		return t.wanted(e.Column) == nil && (!e.Reverse || phase != plan.Expand)
	})
}

// Fill has the units that give the rows their values, once the columns and the triggers exist. An UPDATE reads the row as it was, so an
// entry that reads what another fills comes in a later one.
func (t Table) Fill(phase plan.Phase, rows int64) (units []program.Unit) {
	var together []entry
	for _, e := range t.toFill(phase) {
		if slices.ContainsFunc(together, func(earlier entry) bool { return slices.Contains(t.sources(e), t.column(earlier.Column)) }) {
			units, together = append(units, t.update(together, rows)), nil
		}
		together = append(together, e)
	}
	return append(units, t.update(together, rows))
}

func (t Table) update(entries []entry, rows int64) program.Unit {
	var labels, assignments, unfinished, fillable []string
	for _, e := range entries {
		name, value := t.syntax.Quote(e.Column), t.value(e, t.whileFilled(e.Column).Type)
		labels, assignments = append(labels, t.label(e.Column)), append(assignments, fmt.Sprintf("%[1]s = COALESCE(%[1]s, %s)", name, value))
		// A row that may stay NULL is not written if it would.
		unfinished = append(unfinished, name+" IS NULL")
		fillable = append(fillable, name+" IS NULL"+sqltext.If(!t.required(e), " AND "+value+" IS NOT NULL"))
	}
	table := t.syntax.Table(t.Live.Name)
	unit := t.dialect.Batches(t.Live)
	unit.Mode, unit.About, unit.Tables = program.InBatches, "backfilling "+strings.Join(labels, ", "), []catalog.Name{t.Live.Name}
	unit.Statements = []program.Statement{{
		SQL: fmt.Sprintf("UPDATE %s SET %s WHERE (%s)", table, strings.Join(assignments, ", "), strings.Join(fillable, " OR ")), Hint: rowHint,
	}}
	unit.Batches.Table, unit.Batches.Key, unit.Batches.Rows = table, t.Key(), rows
	unit.Batches.Unfinished = "(" + strings.Join(unfinished, " OR ") + ")"
	return unit
}

func (t Table) required(e entry) bool {
	return t.wanted(e.Column) != nil && t.wanted(e.Column).Required
}

// Key is the one by which the batches go through the table.
func (t Table) Key() keyset.Key { return KeyOf(t.Live, t.syntax) }

// KeyOf is the primary key, or else a unique on required columns. It has no columns if the table has neither.
func KeyOf(table *catalog.Table, syntax Syntax) keyset.Key {
	key := keyset.Key{RowValues: syntax.RowValues}
	for _, column := range keyset.Choose(table) {
		key.Names, key.Columns = append(key.Names, column.Name), append(key.Columns, syntax.Quote(column.Name))
		key.Literals = append(key.Literals, syntax.Literal(column))
	}
	return key
}

// Fills reports whether the phase has any of the table's columns to fill.
func (t Table) Fills(phase plan.Phase) bool { return len(t.toFill(phase)) > 0 }
