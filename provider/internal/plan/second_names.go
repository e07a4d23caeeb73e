package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// undoRenames gives a table, or else a column, its second name back where the schema has that one in place of its own. That is
// how a release is taken back, whether or not the user's entry is still there.
func (p *Plan) undoRenames(members bool) {
	for _, table := range p.Live.Tables {
		for _, second := range table.SecondNames {
			wanted := findTable(p.Wanted, table.Name)
			switch {
			case table.Unmanaged || members != (second.Column != ""):
			case !members:
				if wanted == nil && findTable(p.Wanted, second.Name) != nil {
					p.renameTable(table, second.Name)
				}
			case wanted != nil && wanted.Column(second.Name.Name) != nil && wanted.Column(second.Column) == nil:
				if column := table.Column(second.Column); column != nil {
					p.renameColumn(table, column, second.Name.Name)
				}
			}
		}
	}
}

// EndsSecondNames reports whether the second names are dropped before the steps run. An expand keeps them, and a plan that only
// prepares backfills does so unless they are in its way.
func (p *Plan) EndsSecondNames() bool {
	return p.Phase != Expand || len(p.Backfills) > 0 && slices.ContainsFunc(p.Steps, disturbsSecondNames)
}

// disturbsSecondNames reports whether a step may take a second name, or change what one stands for.
func disturbsSecondNames(step Step) bool {
	return step.Kind.Renames() || step.Table.From != nil && slices.ContainsFunc(step.Table.From.SecondNames, func(s catalog.SecondName) bool {
		return step.Column.To != nil && (step.Column.To.Name == s.Name.Name || step.Column.To.Name == s.Column)
	})
}

// BreakingRenames are the renames of tables and columns after which the old application needs a second name.
func (p *Plan) BreakingRenames() []Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(step Step) bool {
		beyondCase := !strings.EqualFold(step.Old.Name, step.New.Name)
		return (step.Kind != RenameTable || !beyondCase && p.Live.CaseInsensitiveTables) &&
			(step.Kind != RenameColumn || !beyondCase && p.Live.CaseInsensitiveColumns)
	})
}

// RefuseRename is the line for a rename that cannot be split. reason may be empty.
func (p *Plan) RefuseRename(step Step, reason string) string {
	old, attribute := Object{Parent: step.Old}, "@@map"
	switch step.Kind {
	case RenameColumn:
		old, attribute = Object{step.Table.From.Name, step.Old.Name}, "@map"
	case RenameEnumValue:
		old, attribute = Object{step.Enum.From.Name, step.Old.Name}, "@map"
	}
	if reason != "" {
		reason = ", since " + reason
	}
	return fmt.Sprintf("%s %s to %s%s: keep the database's name with %s(%q)",
		step.Kind, p.Label(old), step.New.Name, reason, attribute, step.Old.Name)
}

// followRename renames an index or a foreign key together with its table or column. Later on, nothing would show that a
// hand-made index has the default name of the old ones.
func (e *expansion) followRename(table *catalog.Table, step Step) {
	if !e.renamed[step.Table.From] {
		return
	}
	if step.Kind == RenameIndex {
		renameAmong(table.Indexes, func(index *catalog.Index) *string { return &index.Name }, step.Index.From.Name, step.Index.To.Name)
	} else {
		renameAmong(table.ForeignKeys, func(key *catalog.ForeignKey) *string { return &key.Name },
			step.ForeignKey.From.Name, step.ForeignKey.To.Name)
	}
}

// renameAmong does nothing while another object has the new name.
func renameAmong[T any](objects []*T, name func(*T) *string, from, to string) {
	place := func(wanted string) int {
		return slices.IndexFunc(objects, func(o *T) bool { return *name(o) == wanted })
	}
	if i := place(from); i >= 0 && place(to) < 0 {
		*name(objects[i]) = to
	}
}

// BeforeRenames copies a live table with its columns and indexes, under the names that the database has until the plan runs.
func BeforeRenames(table *catalog.Table) *catalog.Table {
	stored := (&catalog.Database{Tables: []*catalog.Table{table}}).Clone().Tables[0]
	stored.Name = table.OldName
	for _, column := range stored.Columns {
		column.Name = column.OldName
	}
	for _, index := range stored.Indexes {
		index.Keys = slices.Clone(index.Keys)
		for i, key := range index.Keys {
			if column := table.Column(key.Column); column != nil {
				index.Keys[i].Column = column.OldName
			}
		}
	}
	return stored
}
