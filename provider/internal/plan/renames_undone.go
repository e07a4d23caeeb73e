package plan

import (
	"maps"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// checkUndoneRenames stops a push that would add a new, empty table or column under the old name of a renamed one. With
// KeepRemoved nothing is dropped, so the data-loss rule would not notice that the application no longer sees its values.
func (p *Plan) checkUndoneRenames() error {
	if !p.options.KeepRemoved || len(p.options.Renames) == 0 {
		return nil
	}
	live, wanted := directoryOf(p.Live), directoryOf(p.Wanted)
	for _, old := range slices.Sorted(maps.Keys(p.options.Renames)) {
		for _, added := range wanted[old] {
			for _, kept := range slices.Concat(live[p.options.Renames[old]], []Object{{added.Parent, p.options.Renames[old]}}) {
				if !live.has(added) && live.has(kept) && !wanted.has(kept) {
					return failure.New(failure.Permanent, "",
						"renames: the schema has %s again, but its values are in %s, where the rename put them",
						p.Label(added), p.Label(kept)).
						WithHint("To move them back, turn the entry around: %s\nTo start %s empty, remove the entry.",
							input.Renames.Is(map[string]string{p.Label(kept): p.Label(added)}), p.Label(added))
				}
			}
		}
	}
	return nil
}

// HiddenValues warns of each table or column that KeepRemoved leaves beside a new one that resembles it, as when a
// release that renamed it is rolled back.
func (p *Plan) HiddenValues() []advice.Text {
	if !p.options.KeepRemoved {
		return nil
	}
	var warnings []advice.Text
	warn := func(added, kept Object) {
		warnings = append(warnings,
			advice.New("%s starts empty, and %s leaves %s beside it. If that has its values, they are hidden: use %s",
				p.Label(added), input.KeepRemoved, p.Label(kept), input.Renames.Is(map[string]string{p.Label(kept): p.Label(added)})))
	}
	kept := slices.DeleteFunc(slices.Clone(p.Live.Tables), func(t *catalog.Table) bool { return t.Unmanaged || p.tables[t.Name].To != nil })
	for _, step := range p.Steps {
		switch table := step.Table; step.Kind {
		case AddColumn:
			for _, column := range table.From.Columns {
				if table.To.Column(column.Name) == nil && !column.Generated && p.resembles(column, step.Column.To) {
					warn(Object{table.To.Name, step.Column.To.Name}, Object{table.To.Name, column.Name})
				}
			}
		case CreateTable:
			for _, other := range kept {
				if similar(other, table.To) {
					warn(Object{Parent: table.To.Name}, Object{Parent: other.Name})
				}
			}
		}
	}
	return warnings
}

// resembles reports whether one column could hold the other's values, as a rename with or without a widening would leave them.
func (p *Plan) resembles(a, b *catalog.Column) bool {
	return p.rules.Convert(a.Type, b.Type) <= Widening || p.rules.Convert(b.Type, a.Type) <= Widening
}
