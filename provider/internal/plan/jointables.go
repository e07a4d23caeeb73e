package plan

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// ends returns the tables to which a join table's columns A and B point.
func ends(table *catalog.Table) (a, b catalog.Name, ok bool) {
	if len(table.Columns) != 2 || !strings.HasPrefix(table.Name.Name, "_") {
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
		case pair.From == nil && pair.To.Join:
			note(coming, pair.To)
		}
	}
	renamed := func(name catalog.Name) bool {
		table := p.tables[name].From
		return table != nil && table.Stored != name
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
func (p *Plan) turnJoinTables() {
	p.pairTables()
	for _, pair := range p.Shared() {
		liveA, liveB, linked := ends(pair.From)
		a, b, _ := ends(pair.To)
		if !pair.To.Join || !linked || a == b || liveA != b || liveB != a {
			continue
		}
		first, second := pair.From.Column("A"), pair.From.Column("B")
		p.renameColumn(pair.From, first, interim("A"))
		p.renameColumn(pair.From, second, "A")
		p.renameColumn(pair.From, first, "B")
	}
}
