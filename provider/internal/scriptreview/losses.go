package scriptreview

import (
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// finding is a statement that discards rows or values, if there are any.
type finding struct {
	at           place
	risk         plan.Risk
	name, change string
	// table and column are what it is about, for the other names by which it may be approved.
	table  *table
	column *column
	// counts add up to what the database has now that would be lost.
	counts []Rows
	// recount is the same just before the statement, less the rows of any copy that is to take the table's place.
	recount Rows
	spared  *Rows
	// rowsOnly says that the statement changes no structure.
	rowsOnly bool
	// stall is that of the recount, on a large table.
	stall string
	// views go with it, through CASCADE.
	views []*Table
}

// selection is some of a table's rows. Its zero value is all of them.
type selection struct {
	// before and after go around the table's name. stored is a condition under the names that the database has now,
	// and current is the same under those at the time of the statement.
	before, after, stored, current string
}

func (w *walk) storedRows(o *origin, where string) Rows {
	return Rows{Table: o.Table, Name: o.Name, From: w.sql(o.Name), Where: where}
}

func (w *walk) currentRows(t *table, where string) Rows {
	rows := Rows{Name: t.name, From: w.sql(t.name), Where: where}
	if t.origin != nil {
		rows.Table = t.origin.Table
	}
	return rows
}

// note keeps a finding unless it is about something that the scripts made, and that holds nothing stored.
func (w *walk) note(f *finding, stored bool, copiedFrom []string) *finding {
	if !stored && len(f.counts) == 0 || f.table.origin != nil && f.table.origin.View {
		return nil
	}
	if len(copiedFrom) > 0 {
		f.change += ", which may have data from " + strings.Join(copiedFrom, " and ") + ","
	}
	for _, rows := range append(f.counts, f.recount) {
		if rows.Table != nil {
			w.mayLose(rows.Table.Name.Namespace)
		}
	}
	f.at, w.findings = w.at, append(w.findings, f)
	return f
}

// discardRows notes the loss of a table's rows. It returns nil if none can be lost. change is as in "drop table", and cause may be empty.
func (w *walk) discardRows(t *table, change, cause string, some selection) *finding {
	name := w.label(t.name)
	f := &finding{risk: plan.DroppedRows, name: name, change: change + " " + name + cause, table: t, recount: w.currentRows(t, some.current)}
	f.recount.From = some.before + f.recount.From + some.after
	var copiedFrom []string
	for _, s := range t.rows {
		switch rows := w.storedRows(s.origin, ""); {
		case s.origin == t.origin:
			rows.From, rows.Where = some.before+rows.From+some.after, some.stored
			f.counts = append(f.counts, rows)
		case t.origin != nil, s.stranded():
			f.counts, copiedFrom = append(f.counts, rows), append(copiedFrom, w.label(s.origin.Name))
		}
	}
	// The rows may all be where they were, while a column of theirs is left only here.
	for _, c := range t.columns {
		for _, v := range c.values {
			if len(f.counts) == 0 && v.stranded() {
				f.counts, copiedFrom = append(f.counts, w.storedValues(v.field)), append(copiedFrom, w.fieldLabel(v.field))
			}
		}
	}
	return w.note(f, t.origin != nil, copiedFrom)
}

func (w *walk) storedValues(f *field) Rows { return w.storedRows(f.origin, w.dialect.Present(f.Name)) }

func (w *walk) fieldLabel(f *field) string { return w.label(f.origin.Name) + "." + f.Name }

// atRisk lists the values that would be lost with a column, and names those that came from other columns.
func (w *walk) atRisk(c *column) (values []value, copiedFrom []string) {
	for _, v := range c.values {
		if c.field == nil && !v.stranded() {
			continue
		}
		if values = append(values, v); v.field != c.field {
			copiedFrom = append(copiedFrom, w.fieldLabel(v.field))
		}
	}
	return values, copiedFrom
}

// discardValues notes the loss of a column's values. The loss is named after owner, which is t unless that is being rebuilt.
func (w *walk) discardValues(owner, t *table, c *column, change, cause string) *finding {
	name := w.label(owner.name) + "." + c.Name
	f := &finding{
		risk: plan.DroppedValues, name: name, change: change + " " + name + cause, table: owner, column: c,
		recount: w.currentRows(t, w.dialect.Present(c.Name)),
	}
	values, copiedFrom := w.atRisk(c)
	for _, v := range values {
		f.counts = append(f.counts, w.storedValues(v.field))
	}
	return w.note(f, c.field != nil, copiedFrom)
}

// alterValues notes the loss of those values of a column that a new definition would change. using may be nil.
func (w *walk) alterValues(owner, t *table, c *column, to catalog.Column, using *expression) {
	name := w.label(owner.name) + "." + c.Name
	f := &finding{risk: plan.AlteredValues, name: name + program.CastSuffix, table: owner, column: c}
	switch from, target := w.dialect.Spell(c.Type), w.dialect.Spell(to.Type); {
	case w.offline:
		f.change = "change the type of column " + name
	case from == target && using == nil:
		f.change = "change the character set of column " + name
	default:
		f.change = fmt.Sprintf("cast column %s from %s to %s", name, from, target)
	}
	w.scope.Types = true
	f.recount = w.currentRows(t, w.changed(c.Column, to, using))
	if f.recount.otherwise = w.dialect.Present(c.Name); f.recount.Where == "" {
		return
	}
	values, copiedFrom := w.atRisk(c)
	for _, v := range values {
		rows := w.storedValues(v.field)
		if v.using == nil {
			rows.Where, rows.otherwise = w.changed(v.field.Column, to, using), rows.Where
		}
		if rows.Where != "" {
			f.counts = append(f.counts, rows)
		}
	}
	w.note(f, c.field != nil, copiedFrom)
}
