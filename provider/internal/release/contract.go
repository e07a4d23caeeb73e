package release

import (
	"cmp"
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/backfill"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// finish makes all that is left. Where rows are still to be filled, that comes first, and the rest is planned again afterwards.
func (d *drafting) finish(ctx context.Context) (*program.Program, error) {
	fills, unfilled, err := d.fills(ctx)
	if err = cmp.Or(err, unfilled); err != nil {
		return nil, err
	}
	whole, err := d.compileWhole(ctx)
	if err != nil {
		return nil, err
	}
	if len(fills) == 0 {
		d.dropTriggers(whole, triggersOf(d.work.Tables))
		d.dropSecondNames(whole)
		return whole, nil
	}
	first, rest := d.Plan.SplitForBackfill(d.work.Columns())
	first.Backfills = d.work.Expressions()
	compiled, err := d.compile(ctx, first)
	if err != nil {
		return nil, err
	}
	// The changes are those of the whole, so that their ids do not depend on the backfill.
	restate(compiled, whole.Changes)
	d.addTriggers(compiled)
	// A view that reads the second names is made again when they go, and its new text may need what comes after the fills.
	// So they go as late as they can.
	later := &program.Program{}
	ending := later
	if first.EndsSecondNames() {
		ending = compiled
	}
	d.dropSecondNames(ending)
	d.addFills(compiled, fills)
	compiled.Units[len(compiled.Units)-1].Replan = true
	addChanges(compiled, later.Changes)
	compiled.Units = append(compiled.Units, later.Units...)
	d.addRest(compiled, whole, compiled, rest)
	compiled.Stalls, compiled.Warnings = append(compiled.Stalls, whole.Stalls...), whole.Warnings
	return compiled, nil
}

// contractAhead is the contract's share as a preview shows it, before the expand has run.
func (d *drafting) contractAhead(ctx context.Context, expand, contract *plan.Plan) (*program.Program, error) {
	_, unfilled, err := d.fills(ctx)
	if err = cmp.Or(err, unfilled); err != nil {
		return nil, err
	}
	whole, err := d.compileWhole(ctx)
	if err != nil {
		return nil, err
	}
	before, err := d.compile(ctx, expand)
	if err != nil {
		return nil, err
	}
	shown := &program.Program{Kept: whole.Kept}
	// Besides the tables' changes, a program may drop hand-made or declared objects.
	others := program.Without(whole.Changes, program.IDs(slices.Concat(compile.Changes(d.Plan), before.Changes)))
	shown.Changes = slices.Concat(compile.Changes(contract), others)
	d.addRest(shown, whole, before, contract)
	d.dropSecondNamesAhead(shown)
	shown.Guards = d.laterGuards(whole, before)
	shown.Stalls = slices.DeleteFunc(whole.Stalls, func(stall program.Stall) bool { return slices.Contains(before.Stalls, stall) })
	return shown, nil
}

// addRest appends the units that follow the backfills, as far as they can be known, and all that stands against them.
func (d *drafting) addRest(compiled, whole, first *program.Program, rest *plan.Plan) {
	later := d.Dialect.CompileOffline(rest)
	drops, creates := d.objectStatements(whole, &program.Program{Units: slices.Concat(first.Units, later.Units)})
	later.Units = slices.DeleteFunc(slices.Concat(
		[]program.Unit{{Mode: program.Transaction, Statements: drops}}, later.Units,
		[]program.Unit{{Mode: program.Transaction, Statements: creates}},
	), func(unit program.Unit) bool { return len(unit.Statements) == 0 })
	triggers := map[catalog.Name][]string{}
	for _, table := range d.work.Tables {
		needed, _ := table.Triggers(true)
		triggers[table.Live.Name] = sqltext.Each(needed, func(trigger backfill.Trigger) string { return trigger.Name })
	}
	d.dropTriggers(later, triggers)
	for _, unit := range later.Units {
		unit.Recounts = nil
		compiled.Units = append(compiled.Units, unit)
	}
	compiled.Guards = append(compiled.Guards, d.laterGuards(whole, compiled)...)
	compiled.DroppedObjects, compiled.Obstacles, compiled.Prohibition = whole.DroppedObjects, whole.Obstacles, whole.Prohibition
}

// restate gives a program other changes, and points its units at those that concern the same objects.
func restate(compiled *program.Program, changes []program.Change) {
	ids := map[string]string{}
	for _, own := range compiled.Changes {
		if i := slices.IndexFunc(changes, func(c program.Change) bool { return c.Kind == own.Kind && c.Object == own.Object }); i >= 0 {
			ids[own.ID] = changes[i].ID
		}
	}
	for i, unit := range compiled.Units {
		compiled.Units[i].Changes = sqltext.Each(unit.Changes, func(id string) string { return cmp.Or(ids[id], id) })
	}
	compiled.Changes = slices.Clone(changes)
}
