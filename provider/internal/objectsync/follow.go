package objectsync

import (
	"iter"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/objects"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// followChanges finds the objects that the run's other changes affect, and has those made again that would otherwise be out of
// step afterwards. They were compared with the tables as they are now: a SELECT * may come to mean other columns, and the server
// would carry a rename into an object whose file still has the old name.
func followChanges(p *plan.Plan, steps []plan.Step, edits objects.Edits, edited map[*objects.Object]bool) map[*objects.Object]bool {
	var reshaped, created []string
	var renamed [][2]string
	// grown has the words of GRANT ... ON ALL that come to mean more objects, each with its schema.
	grown := map[[2]string]bool{}
	for _, step := range steps {
		if step.Kind == plan.CreateTable || step.Column.To != nil && step.Column.To.Autoincrement {
			grown[[2]string{"TABLES", step.Table.To.Name.Namespace}], grown[[2]string{"SEQUENCES", step.Table.To.Name.Namespace}] = true, true
		}
		switch step.Kind {
		case plan.AddColumn, plan.DropColumn:
			reshaped = append(reshaped, step.Table.To.Name.Name)
			created = append(created, step.Table.To.Name.Name)
		case plan.AlterColumn:
			// On MySQL, a column that is made anew moves to the end.
			if step.Conversion == plan.Remake {
				reshaped = append(reshaped, step.Table.To.Name.Name)
			}
		case plan.CreateTable:
			created = append(created, step.Table.To.Name.Name)
		case plan.RenameColumn:
			reshaped = append(reshaped, step.Table.From.Name.Name)
			renamed = append(renamed, [2]string{step.Table.From.Name.Name, step.Old.Name})
		case plan.RenameTable, plan.RenameEnum, plan.RenameEnumValue:
			renamed = append(renamed, [2]string{step.Old.Name, step.Old.Name})
		}
	}
	for table, copied := range endedCopies(p) {
		reshaped = append(reshaped, table.Name.Name)
		if table.Column(copied) == nil {
			renamed = append(renamed, [2]string{table.Name.Name, copied})
		}
	}
	affected := map[*objects.Object]bool{}
	var ordered, settings []*objects.Edit
	for i, edit := range edits {
		if edit.Action != objects.Drop && edit.Kind.IsSetting() {
			settings = append(settings, &edits[i])
		} else if edit.Action != objects.Drop && edit.Kind != objects.Schema {
			ordered = append(ordered, &edits[i])
		}
	}
	for _, edit := range objects.Order(ordered, func(e *objects.Edit) *objects.Object { return e.Object }) {
		names := edit.Names()
		stale := edit.SelectsAll() && slices.ContainsFunc(reshaped, names) ||
			slices.ContainsFunc(renamed, func(old [2]string) bool { return names(old[0]) && names(old[1]) })
		if stale && edit.Action != objects.Create {
			edit.Action = objects.Recreate
		}
		affected[edit.Object] = stale
		if edit.Action != objects.Keep && (stale || edited[edit.Object]) {
			for _, word := range plurals[edit.Kind] {
				grown[[2]string{word, edit.Name.Namespace}] = grown[[2]string{word, edit.Name.Namespace}] || edit.Action == objects.Create
			}
			if created = append(created, edit.Name.Name); edit.Kind.IsView() {
				reshaped = append(reshaped, edit.Name.Name)
			}
		}
	}
	for _, edit := range settings {
		if edit.Kind == objects.Grant && slices.ContainsFunc(edit.Privileges.Targets, func(schema *objects.Object) bool {
			return grown[[2]string{edit.Privileges.AllIn, schema.Name.Name}]
		}) {
			edit.Action, affected[edit.Object] = objects.Create, true
		} else if edit.Action != objects.Keep {
			affected[edit.Object] = slices.ContainsFunc(created, edit.Names())
		}
	}
	return affected
}

// endedCopies yields the old names of columns whose copies are dropped before the plan runs, each with its table.
func endedCopies(p *plan.Plan) iter.Seq2[*catalog.Table, string] {
	ends := p.EndsSecondNames()
	return func(yield func(*catalog.Table, string) bool) {
		for _, table := range p.Live.Tables {
			for _, second := range table.SecondNames {
				if ends && second.Column != "" && !table.Unmanaged && !yield(table, second.Name.Name) {
					return
				}
			}
		}
	}
}

// plurals are the words by which GRANT ... ON ALL takes in each kind.
var plurals = map[objects.Kind][]string{
	objects.View: {"TABLES"}, objects.MaterializedView: {"TABLES"}, objects.Function: {"FUNCTIONS", "ROUTINES"},
	objects.Aggregate: {"FUNCTIONS", "ROUTINES"}, objects.Procedure: {"PROCEDURES", "ROUTINES"},
}
