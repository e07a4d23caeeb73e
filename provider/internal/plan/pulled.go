package plan

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// A live object matches a declared one if `prisma db pull` would write it as the schema has it. This file has what a pull does
// on every database: it leaves some objects out, and it writes a join table as two list fields. Each dialect's pulled.go has
// what a pull does to types, defaults and indexes.

// prisma1Tables are Prisma 1's own tables, which a pull leaves out. Each is recognized by its name and one of its columns.
var prisma1Tables = map[string]string{"_Migration": "datamodel_steps", "_RelayId": "stableModelIdentifier"}

// leftOutOfPull reports whether a pull has no model for the live table.
func (p *Plan) leftOutOfPull(table *catalog.Table) bool {
	column, legacy := prisma1Tables[table.Name.Name]
	omitted := legacy && table.Column(column) != nil || p.Wanted.CommentedOut[table.Name.Name] || len(table.Columns) == 0
	return omitted && findTable(p.Wanted, table.Name) == nil
}

// adoptPulled adds to the wanted catalog the live objects that a pull would have left out of the schema, so that they are not dropped.
func (p *Plan) adoptPulled() {
	for _, table := range p.SharedTables() {
		if table.To.JoinSides != nil {
			p.adoptJoinTable(table)
		}
		for _, column := range table.From.Columns {
			p.adoptCommentedOut(table, column)
		}
	}
	if len(p.Wanted.CommentedOut) == 0 {
		return
	}
	wanted := enumsByName(p.Wanted)
	for _, enum := range p.Live.Enums {
		if to := wanted[enum.Name]; to != nil {
			to.Values = p.withCommentedValues(enum.Values, to.Values)
		}
	}
}

func (p *Plan) adoptCommentedOut(table Pair[catalog.Table], column *catalog.Column) {
	if len(p.Wanted.CommentedOut) == 0 {
		return
	}
	to := table.To.Column(column.Name)
	if to != nil && to.Type.Inline != "" && column.Type.Inline != "" {
		to.Type = to.Type.WithValues(p.withCommentedValues(column.Type.Values(), to.Type.Values()))
	}
	if to != nil || !p.Wanted.CommentedOut[column.Name] {
		return
	}
	table.To.Columns = append(table.To.Columns, new(*column))
	for _, index := range table.From.Indexes {
		if slices.Contains(index.Columns(), column.Name) && !slices.ContainsFunc(table.To.Indexes, func(to *catalog.Index) bool {
			return to.Name == index.Name || to.Primary && index.Primary
		}) {
			table.To.Indexes = append(table.To.Indexes, new(*index))
		}
	}
	for _, key := range table.From.ForeignKeys {
		if slices.Contains(key.Columns, column.Name) &&
			!slices.ContainsFunc(table.To.ForeignKeys, func(to *catalog.ForeignKey) bool { return to.Name == key.Name }) {
			table.To.ForeignKeys = append(table.To.ForeignKeys, new(*key))
		}
	}
}

// withCommentedValues puts each commented-out value back after the one that it follows in the database.
func (p *Plan) withCommentedValues(live, wanted []string) []string {
	place := 0
	for _, value := range live {
		if i := slices.Index(wanted, value); i >= 0 {
			place = i + 1
		} else if p.Wanted.CommentedOut[value] {
			wanted = slices.Insert(wanted, place, value)
			place++
		}
	}
	return wanted
}

// adoptJoinTable keeps a hand-made join table as it is, since two list fields cannot express the names of its columns, indexes
// and keys, or the keys' actions. A join table with Prisma's own index names follows the schema, as in the upgrade from Prisma
// 5 to 6.
func (p *Plan) adoptJoinTable(table Pair[catalog.Table]) {
	if !pulledAsRelation(table) {
		return
	}
	live, wanted := table.From, table.To
	for _, column := range live.Columns {
		if column != joinColumn(live, "A") && column != joinColumn(live, "B") {
			wanted.Columns = append(wanted.Columns, new(*column))
		}
	}
	if !slices.ContainsFunc(live.Indexes, func(index *catalog.Index) bool { return strings.Contains(index.Name, "_AB_") }) {
		wanted.Indexes, wanted.ForeignKeys = nil, nil
		for _, index := range live.Indexes {
			wanted.Indexes = append(wanted.Indexes, new(*index))
		}
		for _, key := range live.ForeignKeys {
			wanted.ForeignKeys = append(wanted.ForeignKeys, new(*key))
		}
		for i, name := range []string{"A", "B"} {
			wanted.Columns[i] = p.adoptJoinColumn(live, wanted.Columns[i], name, wanted.JoinSides[i])
		}
		return
	}
	for _, to := range wanted.ForeignKeys {
		for _, from := range live.ForeignKeys {
			if sameReference(from, to) {
				to.OnDelete, to.OnUpdate = from.OnDelete, from.OnUpdate
			}
		}
	}
}

// adoptJoinColumn returns the live column. It takes the wanted type only if the id that it points to changes type too.
func (p *Plan) adoptJoinColumn(live *catalog.Table, wanted *catalog.Column, name string, side catalog.JoinSide) *catalog.Column {
	column := *joinColumn(live, name)
	for _, key := range live.ForeignKeys {
		if target := p.tables[side.Table].From; key.Columns[0] == column.Name && target != nil {
			if id := target.Column(key.References[0]); id != nil && p.rules.Convert(id.Type, wanted.Type) != Unchanged {
				column.Type = wanted.Type
			}
		}
	}
	return &column
}

func joinColumn(table *catalog.Table, name string) *catalog.Column {
	if i := slices.IndexFunc(table.Columns, func(c *catalog.Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return table.Columns[i]
	}
	return nil
}

// pulledAsRelation reports whether a pull would write the live table as the wanted many-to-many relation.
func pulledAsRelation(table Pair[catalog.Table]) bool {
	live := table.From
	a, b := joinColumn(live, "A"), joinColumn(live, "B")
	if len(live.ForeignKeys) != 2 || a == nil || b == nil {
		return false
	}
	indexed := func(unique bool, columns ...string) bool {
		return slices.ContainsFunc(live.Indexes, func(i *catalog.Index) bool {
			return i.Unique == unique && !i.Invalid && slices.Equal(i.Columns(), columns)
		})
	}
	points := func(column *catalog.Column, side catalog.JoinSide) bool {
		return slices.ContainsFunc(live.ForeignKeys, func(k *catalog.ForeignKey) bool {
			return k.Target == side.Table && !k.ValidationPending && slices.Equal(k.Columns, []string{column.Name})
		})
	}
	return indexed(true, a.Name, b.Name) && indexed(false, b.Name) && points(a, table.To.JoinSides[0]) && points(b, table.To.JoinSides[1])
}

// uniqueOmittedByPull reports whether a pull leaves out a unique index because its column has another. A field can have only
// one @unique, and a pull writes the first by name.
func uniqueOmittedByPull(index *catalog.Index, declared []Pair[catalog.Index]) bool {
	single := func(i *catalog.Index) bool { return i != nil && i.Unique && !i.Primary && len(i.Keys) == 1 }
	if !single(index) || index.Invalid || index.Declared || strings.HasPrefix(index.Name, HelperPrefix) {
		return false
	}
	return slices.ContainsFunc(declared, func(pair Pair[catalog.Index]) bool {
		other := pair.From
		return single(other) && other.Keys[0].Column == index.Keys[0].Column &&
			(other.Name < index.Name || other.Where == index.Where && other.Keys[0] == index.Keys[0])
	})
}

// keyOmittedByPull reports whether a pull leaves out a foreign key because a declared one links the same columns.
func keyOmittedByPull(key *catalog.ForeignKey, declared []Pair[catalog.ForeignKey]) bool {
	return !key.ValidationPending && slices.ContainsFunc(declared, func(pair Pair[catalog.ForeignKey]) bool {
		return pair.From != nil && sameReference(pair.From, key)
	})
}
