package plan

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// These rules hold only in a database with StrictForeignKeys.

// mustRecreateKey reports whether a foreign key must be dropped and added again, because it is renamed or a column of it is redefined.
func (p *Plan) mustRecreateKey(table *catalog.Table, key Pair[catalog.ForeignKey]) bool {
	redefines := func(table *catalog.Table, columns []string) bool {
		return table != nil && slices.ContainsFunc(columns, func(name string) bool { return p.redefined[table.Column(name)] })
	}
	return p.Wanted.StrictForeignKeys &&
		(key.From.Name != key.To.Name || redefines(table, key.From.Columns) ||
			redefines(p.tables[key.From.Target].From, key.From.References))
}

// coversRemadeColumn reports whether an index has a column that is dropped and added again. The server would take it out of the index.
func (p *Plan) coversRemadeColumn(table *catalog.Table, index *catalog.Index) bool {
	return p.Wanted.StrictForeignKeys && slices.ContainsFunc(index.Columns(), func(name string) bool {
		return p.conversions[table.Column(name)] == Remake
	})
}

// servesForeignKey reports whether an undeclared index is the one that the server creates for a foreign key that the table will have.
func (p *Plan) servesForeignKey(table Pair[catalog.Table], index *catalog.Index) bool {
	if !p.Wanted.StrictForeignKeys || index.Unique || index.Method != "" || p.coversRemadeColumn(table.From, index) {
		return false
	}
	serves := func(key *catalog.ForeignKey) bool { return slices.Equal(key.Columns, index.Columns()) }
	return slices.ContainsFunc(table.To.ForeignKeys, serves) ||
		slices.ContainsFunc(table.From.ForeignKeys, func(key *catalog.ForeignKey) bool {
			return serves(key) && p.foreignKeyStays(table, key)
		})
}
