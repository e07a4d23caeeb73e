package sqlite

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// edit is a live table's definition while the steps are applied to it.
type edit struct {
	plan.Pair[catalog.Table]
	*definition
	// foreignKeys are the clauses of From's foreign keys, in the same order.
	foreignKeys []*clause
	// rebuilds says that ALTER TABLE cannot make all the changes. If it can, it drops and adds these columns.
	rebuilds bool
	dropped  []string
	added    []*columnDefinition
	// primary is a new primary key, which is written after the columns have been changed.
	primary *catalog.Index
}

func (r *renderer) edit(table plan.Pair[catalog.Table]) *edit {
	if r.edits[table.From] == nil {
		e := &edit{Pair: table, definition: parseDefinition(r.stored.named("table", table.From.OldName.Name).sql)}
		e.foreignKeys = e.clauses(kindReferences, kindForeign)
		r.edits[table.From], r.edited = e, append(r.edited, e)
	}
	return r.edits[table.From]
}

func (e *edit) apply(step plan.Step, live *catalog.Database) {
	from, to := step.Column.From, step.Column.To
	switch step.Kind {
	case plan.DropColumn:
		column := e.column(from.OldName)
		e.columns = slices.DeleteFunc(e.columns, func(c *columnDefinition) bool { return c == column })
		e.dropped = append(e.dropped, from.OldName)
		e.rebuilds = e.rebuilds || len(e.columns) == 0
	case plan.AddColumn:
		column := defineColumn(to)
		column.declared = e.declare(to.Type)
		e.columns, e.added = append(e.columns, column), append(e.added, column)
		e.rebuilds = e.rebuilds || !to.Constant && (to.Required || to.Default != "")
	case plan.AlterColumn:
		e.alter(from, to)
	case plan.DropForeignKey:
		e.discard(e.foreignKeys[slices.Index(e.From.ForeignKeys, step.ForeignKey.From)])
	case plan.AddForeignKey:
		e.addForeignKey(storedForeignKey(live, e.From, *step.ForeignKey.To))
		e.rebuilds = true
	case plan.CreateIndex:
		e.primary, e.rebuilds = step.Index.To, true
	default:
		e.dropKey(step.Index.From)
	}
}

func (e *edit) discard(c *clause) {
	e.remove(c)
	e.rebuilds = true
}

func (e *edit) dropKey(index *catalog.Index) {
	columns := sqltext.List(storedKeys(e.From, index.Keys), func(key catalog.Key) string { return fold(key.Column) })
	for _, c := range e.clauses(kindPrimary, kindUnique) {
		if (c.kind == kindPrimary) == index.Primary && sqltext.List(c.columns, fold) == columns {
			e.discard(c)
		}
	}
}

func (e *edit) alter(from, to *catalog.Column) {
	column := e.column(from.OldName)
	before := column.String()
	if from.Type.Name != to.Type.Name || to.Autoincrement && !from.Autoincrement {
		column.declared = e.declare(to.Type)
		// Only an INTEGER key can have AUTOINCREMENT, so the key's clause is written again.
		if key := e.To.PrimaryKey(); key != nil && slices.Equal(key.Columns(), []string{to.Name}) {
			e.primary = key
		}
	}
	if from.Required != to.Required {
		column.set(kindNotNull, "NOT NULL", to.Required)
	}
	if from.Default != to.Default {
		column.set(kindDefault, "DEFAULT "+to.Default, to.Default != "")
	}
	e.rebuilds = e.rebuilds || column.String() != before
}

func (e *edit) finish() {
	if e.primary != nil {
		for _, c := range e.clauses(kindPrimary) {
			e.discard(c)
		}
		e.addPrimaryKey(storedKeys(e.From, e.primary.Keys))
	}
	// An alias of the rowid is never NULL, even without NOT NULL. It needs the clause in case it becomes an ordinary column.
	for _, from := range e.From.Columns {
		if to := e.To.Column(from.Name); e.rebuilds && to != nil && to.Required && !from.Generated {
			column := e.column(from.OldName)
			if !slices.ContainsFunc(column.clauses, func(c *clause) bool { return c.kind == kindNotNull }) {
				column.set(kindNotNull, "NOT NULL", true)
			}
		}
	}
}
