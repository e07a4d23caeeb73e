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
	switch positional, changes := len(insert.Columns) == 0 && !insert.Defaults, columnChanges(target); {
	case positional && len(changes) > 0 && !slices.Equal(changes, columnChanges(source)):
		return []string{"inserts into " + storedName(target) + " by position, and the table's columns would change"}
	case len(columnChanges(source)) > 0 && (!positional || len(changes) == 0):
		return []string{"copies whole rows of " + storedName(source) + ", and the table's columns would change"}
	case positional:
		return nil
	}
	for _, step := range target {
		from, to := step.Column.From, step.Column.To
		if to == nil || !to.Required || to.Filled() || from != nil && (from.Generated || from.Required && !from.Filled()) {
			continue
		}
		if !slices.ContainsFunc(insert.Columns, func(name string) bool {
			return strings.EqualFold(name, to.Name) || from != nil && strings.EqualFold(name, from.OldName)
		}) {
			obstacles = append(obstacles,
				fmt.Sprintf("inserts into %s with no value for %s, which would be required", storedName(target), to.Name))
		}
	}
	return obstacles
}

func storedName(steps []plan.Step) string { return steps[0].Table.From.OldName.Name }

// columnChanges lists the visible columns that a table loses and gains, in order. A column that is remade moves to the end.
func columnChanges(steps []plan.Step) (changes []string) {
	for _, step := range steps {
		if from := step.Column.From; (step.Kind == plan.DropColumn || step.Conversion == plan.Remake) && !from.Invisible {
			changes = append(changes, "-"+from.Name)
		}
		if step.Kind == plan.AddColumn || step.Conversion == plan.Remake {
			changes = append(changes, "+"+step.Column.To.Name)
		}
	}
	return changes
}
