package plan

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// LikelyRename returns the rename that would explain the hazard's drop, if exactly one added object resembles the dropped one.
func (p *Plan) LikelyRename(h Hazard) (from, to Object, found bool) {
	var candidates []Object
	from = h.Object()
	switch h.Risk {
	case DroppedRows:
		for _, step := range p.Steps {
			if step.Kind == CreateTable && similar(h.Step.Table.From, step.Table.To) {
				candidates = append(candidates, Object{Parent: step.Table.To.Name})
			}
		}
	case DroppedValues:
		for _, column := range h.Step.Table.To.Columns {
			if h.Step.Table.From.Column(column.Name) == nil && p.rules.Convert(h.Step.Column.From.Type, column.Type) <= Widening {
				candidates = append(candidates, Object{from.Parent, column.Name})
			}
		}
	case RejectedValues:
		name := h.Step.Column.To.Type.Enum
		if h.Step.Column.From.Type.Enum == name {
			if removed, added := p.valueChanges(h.Step.Column); len(removed) == 1 {
				from = Object{name, removed[0]}
				for _, value := range added {
					candidates = append(candidates, Object{name, value})
				}
			}
		}
	}
	if len(candidates) != 1 {
		return from, to, false
	}
	return from, candidates[0], true
}

// similar reports whether more than half of the wider table's columns are in both.
func similar(from, to *catalog.Table) bool {
	common := slices.DeleteFunc(slices.Clone(from.Columns), func(c *catalog.Column) bool {
		other := to.Column(c.Name)
		return other == nil || other.Type != c.Type
	})
	return 2*len(common) > max(len(from.Columns), len(to.Columns))
}
