package mysql

import (
	"cmp"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// keyColumn is a wanted column at one end of a foreign key.
type keyColumn struct {
	table  plan.Pair[catalog.Table]
	column *catalog.Column
}

// live returns the column as the database has it, or nil if it is new or has no collation.
func (k keyColumn) live() *catalog.Column {
	if k.table.From == nil {
		return nil
	}
	if from := k.table.From.Column(k.column.Name); from != nil && collated(from.Type) {
		return from
	}
	return nil
}

func (k keyColumn) liveCollation() string {
	if from := k.live(); from != nil {
		return cmp.Or(from.Collation, tableDetails(k.table.From).collation)
	}
	return ""
}

// alignCollations gives both ends of each foreign key the same collation, as the server requires. It is the collation of the
// column at the top of the chain of keys. If that column is new, it takes the collation of an existing child, so that no table
// need be copied.
func alignCollations(p *plan.Plan) {
	children, parents := keyColumns(p)
	rootOf := func(k keyColumn) keyColumn {
		// Foreign keys may form a cycle. Its first column in the schema's order then counts as the top.
		var path []keyColumn
		for ; parents[k.column].column != nil && !slices.Contains(path, k); k = parents[k.column] {
			path = append(path, k)
		}
		if ring := slices.Index(path, k); ring >= 0 {
			return slices.MinFunc(path[ring:], func(a, b keyColumn) int { return slices.Index(children, a) - slices.Index(children, b) })
		}
		return k
	}
	inherited := map[keyColumn]string{}
	for _, child := range children {
		root := rootOf(child)
		inherited[root] = cmp.Or(root.liveCollation(), inherited[root], child.liveCollation())
	}
	for _, child := range children {
		root := rootOf(child)
		collation := cmp.Or(inherited[root], tableDetails(cmp.Or(root.table.From, root.table.To)).collation)
		root.column.Collation, child.column.Collation = collation, collation
		if from := child.live(); from != nil && child.liveCollation() != collation {
			from.NewCollation = collation
		}
	}
}

// keyColumns returns the string columns that refer to others, and the column to which each refers.
func keyColumns(p *plan.Plan) (children []keyColumn, parents map[*catalog.Column]keyColumn) {
	parents = map[*catalog.Column]keyColumn{}
	for _, wanted := range p.Wanted.Tables {
		table := p.Table(wanted.Name)
		if table.From != nil && table.From.Unmanaged {
			continue
		}
		for _, key := range wanted.ForeignKeys {
			target := p.Table(key.Target)
			exists := table.From != nil && slices.ContainsFunc(table.From.ForeignKeys, func(from *catalog.ForeignKey) bool {
				return from.Target == key.Target && slices.Equal(from.Columns, key.Columns)
			})
			for i := 0; i < len(key.Columns) && target.To != nil; i++ {
				child, parent := keyColumn{table, wanted.Column(key.Columns[i])}, keyColumn{target, target.To.Column(key.References[i])}
				// A key that was added with foreign_key_checks off may join two collations, and is left as it is.
				if child.column == nil || parent.column == nil || !collated(child.column.Type) || !collated(parent.column.Type) ||
					exists && child.live() != nil && parent.live() != nil && child.liveCollation() != parent.liveCollation() {
					continue
				}
				_, known := parents[child.column]
				if !known {
					children = append(children, child)
				}
				if !known || exists {
					parents[child.column] = parent
				}
			}
		}
	}
	return children, parents
}

// collationOf is the collation that a wanted column will have. It is empty for a type that has none.
func collationOf(table plan.Pair[catalog.Table], to *catalog.Column) string {
	if !collated(to.Type) {
		return ""
	}
	return cmp.Or(to.Collation, keyColumn{table, to}.liveCollation(), tableDetails(cmp.Or(table.From, table.To)).collation)
}

// collate writes a COLLATE clause, unless the collation is the table's default.
func collate(table plan.Pair[catalog.Table], collation string) string {
	return sqltext.If(collation != "" && collation != tableDetails(cmp.Or(table.From, table.To)).collation, " COLLATE "+collation)
}
