package routine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// Obstacles says why an INSERT would fail or misplace its values, although it names no column that changes. It is for servers
// on which an INSERT without a column list must fill every column. target and source are the steps on its Table and its Row.
func (insert Insert) Obstacles(target, source []plan.Step) (obstacles []string) {
	switch positional, changes := len(insert.Columns) == 0 && !insert.Defaults, ColumnChanges(target); {
	case positional && len(changes) > 0 && !slices.Equal(changes, ColumnChanges(source)):
		return []string{"inserts into " + storedName(target) + " by position, and the table's columns would change"}
	case len(ColumnChanges(source)) > 0 && (!positional || len(changes) == 0):
		return []string{"copies whole rows of " + storedName(source) + ", and the table's columns would change"}
	case positional:
		return nil
	}
	for _, column := range insert.OmittedColumns(target) {
		obstacles = append(obstacles,
			fmt.Sprintf("inserts into %s with no value for %s, which would be required", storedName(target), column))
	}
	return obstacles
}

// OmittedColumns lists the columns that need a value once the steps on the INSERT's table have run, and that it does not list.
func (insert Insert) OmittedColumns(steps []plan.Step) (omitted []string) {
	for _, step := range steps {
		from, to := step.Column.From, step.Column.To
		if to == nil || !to.Required || to.Filled() || from != nil && (from.Generated || from.Required && !from.Filled()) {
			continue
		}
		if !slices.ContainsFunc(insert.Columns, func(name string) bool {
			return strings.EqualFold(name, to.Name) || from != nil && strings.EqualFold(name, from.OldName)
		}) {
			omitted = append(omitted, to.Name)
		}
	}
	return omitted
}

func storedName(steps []plan.Step) string { return steps[0].Table.From.OldName.Name }

// ColumnChange is a column that a table loses or gains.
type ColumnChange struct {
	Name    string
	Dropped bool
}

// ColumnChanges lists the visible columns that a table loses and gains, in order. A column that is remade moves to the end.
func ColumnChanges(steps []plan.Step) (changes []ColumnChange) {
	for _, step := range steps {
		if from := step.Column.From; (step.Kind == plan.DropColumn || step.Conversion == plan.Remake) && !from.Invisible {
			changes = append(changes, ColumnChange{Name: from.Name, Dropped: true})
		}
		if step.Kind == plan.AddColumn || step.Conversion == plan.Remake {
			changes = append(changes, ColumnChange{Name: step.Column.To.Name})
		}
	}
	return changes
}
