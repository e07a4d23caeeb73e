package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/backfill"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// expand is the first half of the plan and the backfills, with warnings of what will stop the second half.
func (d *drafting) expand(ctx context.Context, expand, contract *plan.Plan) (*program.Program, error) {
	compiled, err := d.compile(ctx, expand)
	if err != nil {
		return nil, err
	}
	fills, unfilled, err := d.fills(ctx)
	if err != nil {
		return nil, err
	}
	if unfilled != nil {
		compiled.Warnings = append(compiled.Warnings, advice.New("The contract will be refused. %s", failure.From(unfilled).Message))
	}
	d.addTriggers(compiled)
	if err := d.addSecondNames(ctx, compiled, expand); err != nil {
		return nil, err
	}
	d.addFills(compiled, fills)
	for _, hazard := range expand.Hazards() {
		isNew := func(name string) bool { return hazard.Step.Table.From.Column(name) == nil }
		if hazard.Risk == plan.Duplicates && !slices.ContainsFunc(columnsOf(hazard.Step), isNew) {
			compiled.Warnings = append(compiled.Warnings,
				advice.New("%s: this holds for the old application too, since the new one's upserts need it", expand.Describe(hazard)))
		}
	}
	if len(contract.Steps) == 0 {
		return compiled, nil
	}
	whole, err := d.compileWhole(ctx)
	if err != nil {
		return nil, err
	}
	for _, guard := range d.laterGuards(whole, compiled) {
		compiled.NeededApprovals = append(compiled.NeededApprovals, guard.Name)
		// An approved loss is not worth a count.
		if guard.Later = true; !guard.Risk.Loses() || !d.Approvals.Covers(guard.Name) {
			compiled.Guards = append(compiled.Guards, guard)
		}
	}
	objections := slices.Clone(whole.Obstacles)
	for _, dropped := range whole.DroppedObjects {
		if compiled.NeededApprovals = append(compiled.NeededApprovals, dropped.Name); !d.Approvals.Covers(dropped.Name) {
			objections = append(objections, dropped.Description+" would take "+dropped.Object+" with it")
		}
	}
	if len(objections) > 0 {
		compiled.Warnings = append(compiled.Warnings, advice.New("The contract will be refused:%s", program.Bulleted(objections)))
	}
	return compiled, nil
}

// fills has a unit for each table with rows to fill. unfilled is the failure of a required column that would stay NULL.
func (d *drafting) fills(ctx context.Context) (fills []fill, unfilled, err error) {
	for _, table := range d.work.Tables {
		survey, err := d.survey(ctx, table)
		if err != nil {
			return nil, nil, err
		}
		if unfilled = cmp.Or(unfilled, survey.Unfilled); survey.Pending {
			fills = append(fills, fill{table, survey.Rows})
		}
	}
	return fills, unfilled, nil
}

// fill is a table with about that many rows to fill.
type fill struct {
	backfill.Table
	rows int64
}

// manyRows is the number from which one UPDATE of them all would be felt by those who wait for it.
const manyRows = 20_000

func (d *drafting) addFills(compiled *program.Program, fills []fill) {
	for _, fill := range fills {
		missing, _ := fill.Triggers(false)
		for _, unit := range fill.Fill(d.Phase, fill.rows) {
			// A contract only catches up with the rows that its expand's trigger could not fill, which is no change of its own.
			if d.Phase != plan.Contract || len(missing) > 0 {
				unit.Changes = addChanges(compiled, fill.Changes())
			}
			if len(unit.Batches.Key.Columns) == 0 && fill.rows >= manyRows {
				unit.Hazards = append(unit.Hazards, program.Blocks)
				compiled.Stalls = append(compiled.Stalls, program.Stall{Message: fmt.Sprintf(
					"%s (%s) is one UPDATE, since the table has no key, and blocks writes to those rows meanwhile",
					unit.About, program.Counted(fill.rows, "row"))})
			}
			compiled.Units = append(compiled.Units, unit)
		}
	}
}

// addChanges adds those that the program lacks, and returns the ids of them all.
func addChanges(compiled *program.Program, changes []program.Change) []string {
	compiled.Changes = append(compiled.Changes, program.Without(changes, program.IDs(compiled.Changes))...)
	return program.IDs(changes)
}
