package backfill

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// Work is the backfills that are under way in one plan.
type Work struct {
	// Tables are those with an entry that applies, or with triggers from an earlier push.
	Tables []Table
	// Gone are the entries for columns that have been dropped, which only their approvals tell from typing errors.
	Gone     []string
	Warnings []advice.Text
}

// Table is one table's backfills.
type Table struct {
	// Live has the plan's renames applied. Wanted is nil for a table that is going away.
	Live, Wanted *catalog.Table
	entries      []entry
	plan         *plan.Plan
	dialect      Dialect
	syntax       Syntax
}

// Resolve finds the entries that apply: those of a column that the plan adds or makes required, those that an earlier push has
// begun, and, where an old application goes on running, those of a column that is going away. approved reports the names that
// acceptDataLossFor has.
func Resolve(d Dialect, p *plan.Plan, given map[string]string, phase plan.Phase, approved func(string) bool) (Work, error) {
	var work Work
	named := map[catalog.Name]map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		column, found, err := p.FindColumn(input.Backfill.Name, name)
		switch {
		case err != nil:
			return work, err
		case found && named[column.Parent] == nil:
			named[column.Parent] = map[string]string{column.Member: given[name]}
		case found:
			named[column.Parent][column.Member] = given[name]
		case approved(name):
			work.Gone = append(work.Gone, name)
			work.Warnings = append(work.Warnings,
				advice.New("%s has gone, so its entries in %s and %s can be removed together", name, input.Backfill, input.AcceptDataLossFor))
		case len(p.Steps) > 0:
			return work, failure.New(failure.Permanent, "", "backfill: neither the schema nor the database has a column %s", name).
				WithHint("Write it as Table.column, with the database's names, after @map. If the column has gone, remove the entry.")
		default:
			work.Warnings = append(work.Warnings, advice.New("%s: %q names no column, and can be removed", input.Backfill, name))
		}
	}
	for _, live := range p.Live.Tables {
		if len(live.Helpers)+len(named[live.Name]) == 0 || live.Unmanaged {
			continue
		}
		table := Table{Live: live, Wanted: p.Table(live.Name).To, plan: p, dialect: d, syntax: d.Syntax()}
		if err := table.resolve(named[live.Name], phase); err != nil {
			return work, err
		}
		if len(table.entries)+len(live.Helpers) > 0 {
			work.Tables, work.Warnings = append(work.Tables, table), append(work.Warnings, table.castWarnings()...)
		}
	}
	return work, nil
}

func (t *Table) resolve(given map[string]string, phase plan.Phase) error {
	begun := noted(t.Live)
	for _, column := range t.columns() {
		from, to := t.Live.Column(column.Name), t.wanted(column.Name)
		e, applies := begun[cmp.Or(column.OldName, column.Name)]
		started := applies
		expression, named := given[column.Name]
		if !applies && named {
			e = entry{Column: column.Name, Added: from == nil, Reverse: to == nil}
			applies = e.Added || e.Reverse && phase != "" && t.changes(from) || to != nil && to.Required && !from.Required
		}
		if !applies {
			continue
		}
		if e.Added && to != nil {
			e.Default = to.Default
		}
		if named {
			var err error
			if e.Expression, err = t.clean(column, expression); err != nil {
				return err
			}
		}
		if e.Column = column.Name; started {
			e.Expression = t.afterRenames(e.Expression)
		}
		t.entries = append(t.entries, e)
	}
	// A trigger computes the entries in this order, so each comes after those that it reads.
	rank := func(e entry) int {
		if e.Reverse {
			return len(t.entries) + 1
		}
		return len(slices.DeleteFunc(t.sources(e), func(c *catalog.Column) bool { return t.entry(c.Name) == nil || t.entry(c.Name).Reverse }))
	}
	t.entries = slices.SortedStableFunc(slices.Values(t.entries), func(a, b entry) int { return cmp.Compare(rank(a), rank(b)) })
	return t.refuseChains()
}

// changes reports whether the plan has a step for a live column. A column that keepRemoved has left optional has none.
func (t Table) changes(column *catalog.Column) bool {
	return slices.ContainsFunc(t.plan.Steps, func(step plan.Step) bool { return step.Column.From == column })
}

// refuseChains stops an expression that reads a column which the same statement has yet to fill.
func (t Table) refuseChains() error {
	for _, e := range t.entries {
		for _, source := range t.sources(e) {
			if !e.Reverse && t.entry(source.Name) != nil && t.Live.Column(source.Name) == nil {
				return failure.New(failure.Permanent, "", "backfill: the expression for %s reads %s, which is itself still to be filled",
					t.label(e.Column), t.label(source.Name)).WithHint("Write that column's expression in its place.")
			}
		}
	}
	return nil
}

// columns are those that the table has while it is filled: the live ones, and those that the plan adds.
func (t Table) columns() []*catalog.Column {
	columns := slices.Clone(t.Live.Columns)
	if t.Wanted != nil {
		for _, column := range t.Wanted.Columns {
			if t.Live.Column(column.Name) == nil {
				columns = append(columns, column)
			}
		}
	}
	return columns
}

func (t Table) column(name string) *catalog.Column {
	return cmp.Or(t.Live.Column(name), t.wanted(name))
}

func (t Table) wanted(name string) *catalog.Column {
	if t.Wanted == nil {
		return nil
	}
	return t.Wanted.Column(name)
}

func (t Table) entry(column string) *entry {
	if i := slices.IndexFunc(t.entries, func(e entry) bool { return e.Column == column }); i >= 0 {
		return &t.entries[i]
	}
	return nil
}

func (t Table) label(column string) string {
	return t.plan.Label(plan.Object{Parent: t.Live.Name, Member: column})
}

// Columns returns those that the backfills fill, and those that they read.
func (w Work) Columns() (filled, read map[plan.Object]bool) {
	filled, read = map[plan.Object]bool{}, map[plan.Object]bool{}
	for _, table := range w.Tables {
		for _, e := range table.entries {
			filled[plan.Object{Parent: table.Live.Name, Member: e.Column}] = true
			for _, source := range table.sources(e) {
				column := plan.Object{Parent: table.Live.Name, Member: source.Name}
				read[column] = read[column] || !e.Reverse
			}
		}
	}
	return filled, read
}

// Changes has one for each of the table's entries.
func (t Table) Changes() (changes []program.Change) {
	for _, e := range t.entries {
		changes = append(changes, program.NewChange("backfill", t.label(e.Column), e.Expression))
	}
	return changes
}

// Expressions are those of all the entries.
func (w Work) Expressions() (expressions []string) {
	for _, table := range w.Tables {
		expressions = append(expressions, sqltext.Each(table.entries, func(e entry) string { return e.Expression })...)
	}
	return expressions
}
