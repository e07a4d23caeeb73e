package routine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// Faults says why an INSERT that names no column that changes would fail, or misplace its values, all the same. It is for
// servers on which an INSERT without a list must fill every column. target and source are the steps for its Table and its Row.
func (insert Insert) Faults(target, source []plan.Step) (faults []string) {
	switch positional, changes := len(insert.Columns) == 0 && !insert.Defaults, reshapes(target); {
	case positional && len(changes) > 0 && !slices.Equal(changes, reshapes(source)):
		return []string{"inserts into " + storedName(target) + " by position, and the table's columns would change"}
	case len(reshapes(source)) > 0 && (!positional || len(changes) == 0):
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
			faults = append(faults, fmt.Sprintf("inserts into %s with no value for %s, which would be required", storedName(target), to.Name))
		}
	}
	return faults
}

func storedName(steps []plan.Step) string { return steps[0].Table.From.OldName.Name }

// reshapes lists the visible columns that a table loses and gains, in order. A column that is made anew moves to the end.
func reshapes(steps []plan.Step) (changes []string) {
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
