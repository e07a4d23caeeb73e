package plan

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

func (p *Plan) diffForeignKeys(table Pair[catalog.Table], droppedIndexes map[tableIndex]bool) {
	pairs, left := match(table.From.ForeignKeys, table.To.ForeignKeys, func(k *catalog.ForeignKey) string { return k.Name }, sameReference)
	drop := func(key *catalog.ForeignKey) {
		p.add(Step{Kind: DropForeignKey, Table: table, ForeignKey: Pair[catalog.ForeignKey]{From: key}})
	}
	needed := map[string]bool{}
	for _, pair := range pairs {
		from, to := pair.From, pair.To
		needed[to.Name] = true
		switch {
		case from == nil:
			p.addForeignKey(table, pair)
		case from.ValidationPending, from.OnDelete != to.OnDelete, from.OnUpdate != to.OnUpdate,
			droppedIndexes[tableIndex{from.Target, from.Index}], p.mustRecreateKey(table.From, pair),
			p.converts(table.From, from.Columns), p.converts(p.tables[from.Target].From, from.References):
			again := *to
			again.NotValid, again.Details = from.NotValid, from.Details
			drop(from)
			p.addForeignKey(table, Pair[catalog.ForeignKey]{From: from, To: &again})
		case from.Name != to.Name:
			p.add(Step{
				Kind: RenameForeignKey, Table: table, ForeignKey: pair, Old: catalog.Name{Name: from.Name},
				New: catalog.Name{Name: to.Name},
			})
		}
	}
	for _, key := range left {
		if needed[key.Name] || !p.foreignKeyStays(table, key) && !keyOmittedByPull(key, pairs) {
			drop(key)
		}
	}
}

func (p *Plan) addForeignKey(table Pair[catalog.Table], key Pair[catalog.ForeignKey]) {
	p.add(Step{Kind: AddForeignKey, Table: table, ForeignKey: key, Target: p.tables[key.To.Target]})
}

func sameReference(from, to *catalog.ForeignKey) bool {
	return from.Target == to.Target && slices.Equal(from.Columns, to.Columns) && slices.Equal(from.References, to.References)
}

// converts reports whether any of the live columns is cast or remade. A widening does not count.
func (p *Plan) converts(table *catalog.Table, columns []string) bool {
	return table != nil && slices.ContainsFunc(columns, func(name string) bool { return p.conversions[table.Column(name)] >= Cast })
}

// foreignKeyStays reports whether a live key that the schema does not declare is kept. It is kept if it points to an unmanaged
// table, which the schema could not have declared, or if it is on a removed column that is itself kept.
func (p *Plan) foreignKeyStays(table Pair[catalog.Table], key *catalog.ForeignKey) bool {
	removed, generated := false, false
	for _, name := range key.Columns {
		if table.To.Column(name) == nil {
			removed, generated = true, generated || table.From.Column(name).Generated
		}
	}
	if removed {
		return p.options.KeepRemoved || generated
	}
	target := p.tables[key.Target]
	return target.To == nil && (target.From == nil || target.From.Unmanaged)
}
