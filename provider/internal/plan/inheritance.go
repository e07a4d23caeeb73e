package plan

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// InheritedFrom returns the parent from which a live table inherits the column, or nil.
func InheritedFrom(table *catalog.Table, column string) *catalog.Table {
	if i := slices.IndexFunc(table.Parents, func(parent *catalog.Table) bool { return parent.Column(column) != nil }); i >= 0 {
		return table.Parents[i]
	}
	return nil
}

// HasManagedChildren reports whether a live table has child tables with models of their own. A column is then dropped with
// ALTER TABLE ONLY, and each child's model decides whether the child keeps it.
func HasManagedChildren(table *catalog.Table) bool {
	return slices.ContainsFunc(table.Children, func(child *catalog.Table) bool { return !child.Unmanaged })
}

// keptByParent reports whether a table inherits the column from a parent that keeps it. The server refuses to drop such a column.
func (p *Plan) keptByParent(table *catalog.Table, column string) bool {
	parent := InheritedFrom(table, column)
	if parent == nil {
		return false
	}
	to := p.tables[parent.Name].To
	return parent.Unmanaged || to == nil || to.Column(column) != nil || p.keptByParent(parent, column)
}

// inheritanceOrder sorts steps of one kind among parent and child tables. The server passes a dropped or altered column on to
// the children, so the parent goes first. A new column is added to the children first, and the parent's is then merged with
// theirs.
func (s Step) inheritanceOrder() int {
	switch s.Kind {
	case DropColumn, AlterColumn:
		return inheritanceDepth(s.Table.From)
	case AddColumn:
		return -inheritanceDepth(s.Table.From)
	default:
		return 0
	}
}

func inheritanceDepth(table *catalog.Table) int {
	n := 0
	for _, parent := range table.Parents {
		n = max(n, inheritanceDepth(parent)+1)
	}
	return n
}
