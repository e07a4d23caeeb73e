package plan

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// Donor returns the parent from which a live table inherits the column, or nil.
func Donor(table *catalog.Table, column string) *catalog.Table {
	if i := slices.IndexFunc(table.Parents, func(parent *catalog.Table) bool { return parent.Column(column) != nil }); i >= 0 {
		return table.Parents[i]
	}
	return nil
}

// DropsAlone reports whether a live table has children with models of their own, which then decide
// for themselves whether they keep a column that it drops.
func DropsAlone(table *catalog.Table) bool {
	return slices.ContainsFunc(table.Children, func(child *catalog.Table) bool { return !child.Foreign })
}

// bequeathed reports whether a table inherits the column from a parent that keeps it.
func (p *Plan) bequeathed(table *catalog.Table, column string) bool {
	parent := Donor(table, column)
	if parent == nil {
		return false
	}
	to := p.tables[parent.Name].To
	return parent.Foreign || to == nil || to.Column(column) != nil || p.bequeathed(parent, column)
}

// turn orders steps of one kind within a family. A parent's change reaches its children, so it goes
// first. A new column goes to the children first, and the parent's then merges with theirs.
func (s Step) turn() int {
	switch s.Kind {
	case DropColumn, AlterColumn:
		return generation(s.Table.From)
	case AddColumn:
		return -generation(s.Table.From)
	default:
		return 0
	}
}

func generation(table *catalog.Table) int {
	n := 0
	for _, parent := range table.Parents {
		n = max(n, generation(parent)+1)
	}
	return n
}
