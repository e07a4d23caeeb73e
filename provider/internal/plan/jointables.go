package plan

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// ends returns the tables to which a join table's columns A and B point.
func ends(table *catalog.Table) (a, b catalog.Name, ok bool) {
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

// followJoinTables renames the join table of a renamed model, whose name Prisma derives from the
// model's. It does so only where one table goes and one comes between the same two ends.
func (p *Plan) followJoinTables() {
	p.pairTables()
	type link struct{ a, b catalog.Name }
	going, coming := map[link][]*catalog.Table{}, map[link][]*catalog.Table{}
	note := func(into map[link][]*catalog.Table, table *catalog.Table) {
		if a, b, ok := ends(table); ok {
			into[link{a, b}] = append(into[link{a, b}], table)
			if a != b {
				into[link{b, a}] = append(into[link{b, a}], table)
			}
		}
	}
	for _, pair := range p.tables {
		switch {
		case pair.To == nil && !pair.From.Foreign:
			note(going, pair.From)
		case pair.From == nil && pair.To.Joins != nil:
			note(coming, pair.To)
		}
	}
	renamed := func(name catalog.Name) bool {
		table := p.tables[name].From
		return table != nil && table.OldName != name
	}
	for _, table := range p.Wanted.Tables {
		a, b, _ := ends(table)
		if l := (link{a, b}); len(coming[l]) == 1 && coming[l][0] == table && len(going[l]) == 1 && (renamed(a) || renamed(b)) {
			p.renameTable(going[l][0], table.Name)
		}
	}
}

// turnJoinTables swaps A and B where the models have changed alphabetical order. Pointing the keys
// at the other tables instead would silently pair the wrong rows.
func (p *Plan) turnJoinTables() error {
	p.pairTables()
	for _, pair := range p.Shared() {
		if pair.To.Joins == nil || pair.To.Joins[0] == pair.To.Joins[1] {
			continue
		}
		liveA, liveB, linked := ends(pair.From)
		if !linked && p.seemsTurned(pair) {
			return failure.New(failure.Permanent, "", "renames: the models of the join table %s seem to change alphabetical order, and it has no foreign keys to confirm which of its columns is which",
				p.Label(Object{Parent: pair.From.OldName})).
				WithHint("Rename these tables by hand. Column A must hold the ids of %s and B those of %s, so let the two trade names if they do not. Then push again.",
					pair.To.Joins[0].Model, pair.To.Joins[1].Model)
		}
		if liveA != pair.To.Joins[1].Table || liveB != pair.To.Joins[0].Table {
			continue
		}
		first, second := pair.From.Column("A"), pair.From.Column("B")
		p.renameColumn(pair.From, first, interim("A"))
		p.renameColumn(pair.From, second, "A")
		p.renameColumn(pair.From, first, "B")
	}
	return nil
}

// seemsTurned guesses the models' former order from the names that this push changes. A table
// need not be named as its model was, so that is enough to stop, but not to swap.
func (p *Plan) seemsTurned(join Pair[catalog.Table]) bool {
	a, b := join.To.Joins[0], join.To.Joins[1]
	if old := join.From.OldName.Name; old != join.To.Name.Name && (strings.HasPrefix(old, "_"+b.Model+"To") || strings.HasSuffix(old, "To"+a.Model)) {
		return true
	}
	names := func(side catalog.Side) (before, after string) {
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
	// A mapped table is mostly its model's name in another case.
	return (strings.ToLower(oldA) > strings.ToLower(oldB)) != (strings.ToLower(newA) > strings.ToLower(newB))
}
