package plan

import (
	"cmp"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// relaxRemovedColumn lets the new application leave out a column that is going away.
func (e *expansion) relaxRemovedColumn(table *catalog.Table, column *catalog.Column) {
	key := table.PrimaryKey()
	if inKey := key != nil && slices.Contains(key.Columns(), column.Name); inKey && !column.Filled() {
		e.refuse("drop column %s, which is in the primary key: change the key in an earlier release", e.Label(Object{table.Name, column.Name}))
	} else if !inKey && !column.Autoincrement {
		column.Required = false
	}
	if column.Constant {
		// Every new row would get the same default, and so break a unique index on this column alone.
		table.Indexes = slices.DeleteFunc(table.Indexes, func(index *catalog.Index) bool {
			return index.Unique && !index.Primary && slices.Equal(index.Columns(), []string{column.Name})
		})
	}
}

// addColumn lets the old application leave out a new column. One that is backfilled gets its default last, since that would
// otherwise fill the rows first.
func (e *expansion) addColumn(table *catalog.Table, column catalog.Column) {
	if e.backfilled[Object{table.Name, column.Name}] {
		column.Default, column.Constant = "", false
	}
	column.Required = column.Required && column.Filled()
	table.Columns = append(table.Columns, &column)
}

// alterColumn gives a column whatever either application needs of it: the wider type, NULL, and a default.
func (e *expansion) alterColumn(table *catalog.Table, step Step) {
	from, column := step.Column.From, *step.Column.To
	name, key := e.Label(Object{table.Name, from.Name}), table.PrimaryKey()
	switch {
	case len(from.RenamedValues) > 0:
		e.refuse("rename values of column %s: keep the database's names with @map", name)
		return
	case e.Wanted.RowidKeys && step.Conversion == Widening && key != nil && slices.Equal(key.Columns(), []string{from.Name}):
		// A rowid has room for the wider values already, and would stop numbering the old application's rows under another type.
		column.Type = from.Type
	case step.Conversion <= Widening, from.Type == column.Type:
	case from.Type.Inline != "" && column.Type.Inline != "":
		column.Type = from.Type.WithValues(append(from.Type.Values(), missing(column.Type.Values(), from.Type.Values())...))
	case e.Wanted.RowidKeys && column.Autoincrement:
		e.refuse("change the type of column %s from %s to %s, as which alone it numbers itself: leave out its autoincrement() in this release",
			name, e.Spell(from.Type), e.Spell(column.Type))
		return
	case e.rules.Convert(column.Type, from.Type) == Widening:
		// Both applications can work with the wider type, so it narrows last.
		column.Type = from.Type
	default:
		e.refuse("change the type of column %s from %s to %s: add a column of the new type, fill it with a backfill, and remove this one",
			name, e.Spell(from.Type), e.Spell(column.Type))
		return
	}
	column.Required = column.Required && (from.Required || column.Autoincrement)
	if key != nil && slices.Contains(key.Columns(), from.Name) {
		column.Required = from.Required
	}
	if from.Filled() && !column.Filled() || e.backfilled[Object{table.Name, from.Name}] && !from.Required {
		column.Default, column.Constant, column.Autoincrement = from.Default, from.Constant, from.Autoincrement
	}
	column.OnUpdate = cmp.Or(column.OnUpdate, from.OnUpdate)
	*table.Column(from.Name) = column
}
