package plan

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// joinTargets returns the tables to which a join table's columns A and B point.
func joinTargets(table *catalog.Table) (a, b catalog.Name, ok bool) {
	// A server may have added an invisible primary key.
	visible := slices.DeleteFunc(slices.Clone(table.Columns), func(column *catalog.Column) bool { return column.Invisible })
	if len(visible) != 2 || !strings.HasPrefix(table.Name.Name, "_") {
		return a, b, false
	}
	for _, key := range table.ForeignKeys {
		switch key.Columns[0] {
		case "A":
			a = key.Target
		case "B":
			b = key.Target
		}
	}
	return a, b, a.Name != "" && b.Name != ""
}

// renameJoinTables renames the join table of a renamed model, since Prisma derives its name from the model's. It does so only
// where exactly one join table is removed and one is added between the same two tables.
func (p *Plan) renameJoinTables() {
	p.pairTables()
	type link struct{ a, b catalog.Name }
	removed, added := map[link][]*catalog.Table{}, map[link][]*catalog.Table{}
	note := func(into map[link][]*catalog.Table, table *catalog.Table) {
		if a, b, ok := joinTargets(table); ok {
			into[link{a, b}] = append(into[link{a, b}], table)
			if a != b {
				into[link{b, a}] = append(into[link{b, a}], table)
			}
		}
	}
	for _, pair := range p.tables {
		switch {
		case pair.To == nil && !pair.From.Unmanaged:
			note(removed, pair.From)
		case pair.From == nil && pair.To.JoinSides != nil:
			note(added, pair.To)
		}
	}
	renamed := func(name catalog.Name) bool {
		table := p.tables[name].From
		return table != nil && table.OldName != name
	}
	for _, table := range p.Wanted.Tables {
		a, b, _ := joinTargets(table)
		if l := (link{a, b}); len(added[l]) == 1 && added[l][0] == table && len(removed[l]) == 1 && (renamed(a) || renamed(b)) {
			p.renameTable(removed[l][0], table.Name)
		}
	}
}

// swapJoinColumns swaps the names of columns A and B where a rename has changed the models' alphabetical order. Pointing the
// foreign keys at the other tables instead would silently pair the wrong rows.
func (p *Plan) swapJoinColumns() error {
	p.pairTables()
	for _, pair := range p.SharedTables() {
		if pair.To.JoinSides == nil || pair.To.JoinSides[0] == pair.To.JoinSides[1] {
			continue
		}
		liveA, liveB, linked := joinTargets(pair.From)
		if !linked && p.sidesSeemSwapped(pair) {
			return failure.New(failure.Permanent, "", "renames: the models of the join table %s seem to change alphabetical order, "+
				"and it has no foreign keys to confirm which of its columns is which",
				p.Label(Object{Parent: pair.From.OldName})).
				WithHint("Rename these tables by hand. Column A must hold the ids of %s and B those of %s, "+
					"so let the two trade names if they do not. Then push again.",
					pair.To.JoinSides[0].Model, pair.To.JoinSides[1].Model)
		}
		if liveA != pair.To.JoinSides[1].Table || liveB != pair.To.JoinSides[0].Table {
			continue
		}
		first, second := pair.From.Column("A"), pair.From.Column("B")
		p.renameColumn(pair.From, first, temporaryName("A"))
		p.renameColumn(pair.From, second, "A")
		p.renameColumn(pair.From, first, "B")
	}
	return nil
}

// sidesSeemSwapped guesses the models' former order from the table names that this push changes. A table need not be named like
// its model, so the guess is good enough to stop the push, but not to swap the columns.
func (p *Plan) sidesSeemSwapped(join Pair[catalog.Table]) bool {
	a, b := join.To.JoinSides[0], join.To.JoinSides[1]
	old := join.From.OldName.Name
	if old != join.To.Name.Name && (strings.HasPrefix(old, "_"+b.Model+"To") || strings.HasSuffix(old, "To"+a.Model)) {
		return true
	}
	names := func(side catalog.JoinSide) (before, after string) {
		if table := p.tables[side.Table].From; table != nil && table.OldName.Name != side.Table.Name {
			return table.OldName.Name, side.Table.Name
		}
		return side.Model, side.Model
	}
	oldA, newA := names(a)
	oldB, newB := names(b)
	if newA == a.Model && newB == b.Model {
		return oldA > oldB
	}
	// A table with @@map usually has its model's name in another case.
	return (strings.ToLower(oldA) > strings.ToLower(oldB)) != (strings.ToLower(newA) > strings.ToLower(newB))
}
