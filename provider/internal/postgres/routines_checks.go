package postgres

import (
	"iter"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/routine"
)

// routineChecker collects the ways in which a plan's steps would break routines and triggers.
type routineChecker struct {
	plan *plan.Plan
	compile.Findings
}

func (b *routineChecker) obstacle(user, verb, object, outcome string) {
	b.AddObstacle("%s %s %s, which would be %s", user, verb, object, outcome)
}

func (b *routineChecker) label(parent catalog.Name, member string) string {
	return b.plan.Label(plan.Object{Parent: parent, Member: member})
}

func (b *routineChecker) enumValue(enum *catalog.Enum, value string) string {
	return "the enum value " + b.label(enum.OldName, value)
}

// renamedOrDroppedColumn returns the old name of the column that a step renames or drops, and what becomes of it.
func renamedOrDroppedColumn(step plan.Step) (name, outcome string) {
	switch step.Kind {
	case plan.RenameColumn:
		return step.Old.Name, "renamed to " + step.New.Name
	case plan.DropColumn:
		return step.Column.From.OldName, "dropped"
	}
	return "", ""
}

// checkTrigger looks at a trigger's arguments, since a function such as tsvector_update_trigger takes column names there.
func (b *routineChecker) checkTrigger(trigger storedTrigger, arguments []string) {
	for _, step := range b.plan.Steps {
		column, outcome := renamedOrDroppedColumn(step)
		if column != "" && step.Table.From.OldName == trigger.table() && slices.Contains(arguments, column) {
			b.obstacle("trigger "+trigger.Name, "has an argument for", b.label(trigger.table(), column), outcome)
		}
	}
}

func (b *routineChecker) checkRoutine(r parsedRoutine) {
	for _, step := range b.plan.Steps {
		table := step.Table.From
		column, outcome := renamedOrDroppedColumn(step)
		namesTable := table != nil && (r.names(r.Tables, table.OldName) || r.names(r.Types, table.OldName))
		switch {
		case column != "" && r.usesColumn(table, column):
			b.obstacle(r.Description, "uses", b.label(table.OldName, column), outcome)
		case step.Kind == plan.DropTable && namesTable:
			b.obstacle(r.Description, "uses", "table "+b.label(table.OldName, ""), "dropped")
		case step.Kind == plan.RenameTable && namesTable:
			b.obstacle(r.Description, "uses", "table "+b.label(table.OldName, ""), "renamed to "+b.label(step.New, ""))
		case step.Kind == plan.RenameSequence && r.names(r.Tables, step.Old):
			b.obstacle(r.Description, "uses", "sequence "+b.label(step.Old, ""), "renamed to "+step.New.Name)
		case step.Kind == plan.RenameEnum && r.names(r.Types, step.Old):
			b.obstacle(r.Description, "uses", "enum "+b.label(step.Old, ""), "renamed to "+b.label(step.New, ""))
		case step.Kind == plan.DropEnum && step.Enum.To == nil && r.names(r.Types, step.Enum.From.OldName):
			b.obstacle(r.Description, "uses", "enum "+b.label(step.Enum.From.OldName, ""), "dropped")
		case step.Kind == plan.DropEnum && step.Enum.To != nil:
			for i, value := range step.Enum.From.Values {
				if !slices.Contains(step.Enum.To.Values, value) {
					b.checkEnumValue(r, step.Enum.From, step.Enum.From.OldValues[i], "removed")
				}
			}
		case step.Kind == plan.RenameEnumValue:
			b.checkEnumValue(r, step.Enum.From, step.Old.Name, "renamed to "+step.New.Name)
		case namesTable && step.Index.From != nil && slices.Contains(r.Constraints, step.Index.From.Name) && !b.keepsName(step):
			b.obstacle(r.Description, "uses", "constraint "+step.Index.From.Name, "dropped or renamed")
		case step.Kind == plan.AlterColumn && step.Conversion != plan.Unchanged && step.Column.From.Type != step.Column.To.Type &&
			r.usesColumn(table, step.Column.From.OldName):
			b.AddWarning("%s uses %s, whose type changes. The server does not check a function's body, so try it after the push",
				r.Description, b.label(table.Name, step.Column.To.Name))
		}
	}
	for _, insert := range r.Inserts {
		b.checkInsert(r, insert)
	}
}

// keepsName reports whether a primary key is created again under the same name. A unique constraint comes back as a plain
// unique index, which ON CONSTRAINT cannot name.
func (b *routineChecker) keepsName(step plan.Step) bool {
	return slices.ContainsFunc(step.Table.To.Indexes, func(to *catalog.Index) bool { return to.Primary && to.Name == step.Index.From.Name })
}

func (b *routineChecker) checkEnumValue(r parsedRoutine, enum *catalog.Enum, value, outcome string) {
	uses := r.names(r.Types, enum.OldName)
	for table, column := range enumColumns(b.plan, enum) {
		uses = uses || r.usesColumn(table, column.OldName)
	}
	if uses && slices.Contains(r.Strings, value) {
		b.obstacle(r.Description, "uses", b.enumValue(enum, value), outcome)
	}
}

// enumColumns yields the live columns of an enum's type.
func enumColumns(p *plan.Plan, enum *catalog.Enum) iter.Seq2[*catalog.Table, *catalog.Column] {
	return func(yield func(*catalog.Table, *catalog.Column) bool) {
		for _, table := range p.Live.Tables {
			for _, column := range table.Columns {
				if column.Type.Enum == enum.Name && !yield(table, column) {
					return
				}
			}
		}
	}
}

// checkInsert finds an INSERT that would fail or misplace its values, although it names no column that changes.
func (b *routineChecker) checkInsert(r parsedRoutine, insert routine.Insert) {
	var target, source *catalog.Table
	for _, table := range b.plan.Live.Tables {
		if r.means(insert.Table, table.OldName) {
			target = table
		}
		if r.names(insert.Row, table.OldName) && (source == nil || len(b.columnChanges(table)) > 0) {
			source = table
		}
	}
	if len(insert.Columns) > 0 {
		for _, column := range insert.OmittedColumns(b.stepsOn(target)) {
			b.AddWarning("%s inserts into %s with no value for %s, which becomes required", r.Description, b.label(target.Name, ""), column)
		}
	}
	sourceChanges, targetChanges := b.columnChanges(source), b.columnChanges(target)
	if len(insert.Columns) > 0 {
		targetChanges = nil
	}
	dropsColumn := func(change routine.ColumnChange) bool { return change.Dropped }
	switch {
	case slices.Equal(sourceChanges, targetChanges):
	case slices.ContainsFunc(targetChanges, dropsColumn):
		b.obstacle(r.Description, "inserts by position into", b.label(target.OldName, ""), "left with fewer columns")
	case len(sourceChanges) == 0:
	case target == nil && len(insert.Columns) == 0:
		b.AddWarning("%s copies whole rows of %s into %s, whose columns must change to match",
			r.Description, b.label(source.Name, ""), insert.Table.Name)
	case len(insert.Columns) > 0, insert.Values+b.width(source) != b.width(target):
		b.obstacle(r.Description, "copies whole rows into "+insert.Table.Name+" from", b.label(source.OldName, ""), "given other columns")
	}
}

// stepsOn lists the steps on a live table. It is empty for nil.
func (b *routineChecker) stepsOn(table *catalog.Table) (steps []plan.Step) {
	for _, step := range b.plan.Steps {
		if table != nil && step.Table.From == table {
			steps = append(steps, step)
		}
	}
	return steps
}

// columnChanges leaves out a remade column, which on PostgreSQL keeps its position.
func (b *routineChecker) columnChanges(table *catalog.Table) []routine.ColumnChange {
	return routine.ColumnChanges(slices.DeleteFunc(b.stepsOn(table), func(step plan.Step) bool { return step.Kind == plan.AlterColumn }))
}

// width is the number of columns that a table has once the plan has run.
func (b *routineChecker) width(table *catalog.Table) int {
	width := len(table.Columns)
	for _, change := range b.columnChanges(table) {
		if change.Dropped {
			width--
		} else {
			width++
		}
	}
	return width
}
