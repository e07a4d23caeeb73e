package plan

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// These rules hold only in a database with RigidKeys.

// breaks reports whether a foreign key must be made again for a new name or a changed column.
func (p *Plan) breaks(table *catalog.Table, key Pair[catalog.ForeignKey]) bool {
	redefines := func(table *catalog.Table, columns []string) bool {
		return table != nil && slices.ContainsFunc(columns, func(name string) bool { return p.redefined[table.Column(name)] })
	}
	return p.Wanted.RigidKeys &&
		(key.From.Name != key.To.Name || redefines(table, key.From.Columns) || redefines(p.tables[key.From.Target].From, key.From.References))
}

// remakesUnder reports whether an index would lose a column that is made anew.
func (p *Plan) remakesUnder(table *catalog.Table, index *catalog.Index) bool {
	return p.Wanted.RigidKeys && slices.ContainsFunc(index.Columns(), func(name string) bool { return p.conversions[table.Column(name)] == Remake })
}

// servesForeignKey reports whether an undeclared index is one that the server would make for a
// foreign key that the table is to have.
func (p *Plan) servesForeignKey(table Pair[catalog.Table], index *catalog.Index) bool {
	if !p.Wanted.RigidKeys || index.Unique || index.Method != "" || p.remakesUnder(table.From, index) {
		return false
	}
	serves := func(key *catalog.ForeignKey) bool { return slices.Equal(key.Columns, index.Columns()) }
	return slices.ContainsFunc(table.To.ForeignKeys, serves) ||
		slices.ContainsFunc(table.From.ForeignKeys, func(key *catalog.ForeignKey) bool { return serves(key) && p.foreignKeyStays(table, key) })
}
