package release

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// addSecondNames makes the old names work from the moment at which an expand's renames commit.
func (d *drafting) addSecondNames(ctx context.Context, compiled *program.Program, expand *plan.Plan) error {
	switch dialect := d.Dialect.Backfill().(type) {
	case Copier:
		if err := d.addCopiesAndViews(ctx, dialect, compiled, expand); err != nil {
			return err
		}
		d.dropAbandoned(dialect, compiled)
	case ViewExchanger:
		if renames := d.Plan.BreakingRenames(); len(renames) > 0 {
			d.exchangeViews(dialect, compiled, renames)
		}
		d.dropAbandoned(dialect, compiled)
	}
	return nil
}

// dropAbandoned first removes what an interrupted expand has begun, and this push does not go on with.
func (d *drafting) dropAbandoned(dialect SecondNames, compiled *program.Program) {
	var drops helpers
	for _, r := range d.renamings() {
		for _, second := range r.table.SecondNames {
			if unfinished(second) && r.successor(second) == nil {
				drops.add(r.table.OldName, dialect.DropSecondName(r.table.OldName, second))
			}
		}
	}
	compiled.Units = append(secondNameUnits(drops, d.Dialect.Backfill().Syntax().Mode), compiled.Units...)
}

func (d *drafting) addCopiesAndViews(ctx context.Context, dialect Copier, compiled *program.Program, expand *plan.Plan) error {
	for _, r := range d.renamings() {
		if len(r.steps) == 0 {
			continue
		}
		prepared, err := dialect.PrepareCopies(ctx, d.DB, r.table, r.copies(expand))
		if err != nil {
			return err
		}
		ids := program.IDs(compile.Changes(&plan.Plan{Live: expand.Live, Wanted: expand.Wanted, Steps: r.steps}))
		places := placesOf(compiled, ids)
		first, last := &compiled.Units[places[0]], &compiled.Units[places[len(places)-1]]
		before, after := r.handOver(dialect)
		first.Statements = slices.Concat(before.statements, first.Statements)
		// A view with SELECT * takes the names that the copies have when it is created.
		place := slices.IndexFunc(last.Statements, d.createsView)
		if place < 0 {
			place = len(last.Statements)
		}
		last.Statements = slices.Insert(last.Statements, place, after.statements...)
		// The table's own view comes last, so that it has both names of each column.
		if r.table.OldName != r.table.Name {
			var view helpers
			view.add(r.table.Name, dialect.AddView(r.table.Name, r.table.OldName))
			last.Statements = append(last.Statements, view.statements...)
		}
		last.Hazards = withoutBreaks(last.Hazards)
		for i := range prepared.Units {
			prepared.Units[i].Changes = ids
		}
		compiled.Units = slices.Insert(compiled.Units, places[0], prepared.Units...)
		compiled.Stalls = append(compiled.Stalls, prepared.Stalls...)
	}
	return nil
}

// placesOf lists the units that make any of the changes.
func placesOf(compiled *program.Program, ids []string) (places []int) {
	for i, unit := range compiled.Units {
		if slices.ContainsFunc(unit.Changes, func(id string) bool { return slices.Contains(ids, id) }) {
			places = append(places, i)
		}
	}
	return places
}

// successor is what a live copy is after the expand, or nil if it is of no use.
func (r renaming) successor(second catalog.SecondName) *catalog.SecondName {
	if i := slices.IndexFunc(r.after, func(other catalog.SecondName) bool { return other.Helper == second.Helper }); i >= 0 {
		return &r.after[i]
	}
	return nil
}

// copies has one for each renamed column.
func (r renaming) copies(expand *plan.Plan) (copies []Copy) {
	for _, step := range r.steps {
		if step.Kind == plan.RenameColumn {
			c := r.copyFor(step)
			c.Type = expand.Table(r.table.Name).To.Column(step.New.Name).Type
			copies = append(copies, c)
		}
	}
	return copies
}

// handOver returns the statements that free the new names before the renames, and those that give the copies theirs afterwards.
func (r renaming) handOver(dialect Copier) (before, after helpers) {
	stored, name := r.table.OldName, r.table.Name
	for _, second := range r.table.SecondNames {
		switch to := r.successor(second); {
		case second.Column == "" && r.reclaims(second):
			before.add(stored, dialect.DropSecondName(stored, second))
		case r.reclaims(second):
			parked := second
			parked.Name.Name = second.Helper.Name
			before.add(stored, dialect.MoveCopy(stored, second, parked))
		case second.Column != "" && !unfinished(second) && to.Column != second.Column:
			after.add(name, dialect.MoveCopy(name, second, *to))
		}
	}
	for _, step := range r.steps {
		if step.Kind == plan.RenameColumn {
			parked := r.copyFor(step).SecondName
			parked.Name.Name = parked.Helper.Name
			after.add(name, dialect.MoveCopy(name, parked, *r.successor(parked)))
		}
	}
	return before, after
}

// dropSecondNames ends them before anything else changes. Where a release is taken back, the old application is using them, so
// they go in the transaction that gives their names back.
func (d *drafting) dropSecondNames(compiled *program.Program) {
	if dialect, exchanges := d.Dialect.Backfill().(ViewExchanger); exchanges {
		d.dropExchangedViews(dialect, compiled)
		return
	}
	if dialect, copies := d.Dialect.Backfill().(Copier); copies && d.dropCopiesAfterViews(dialect, compiled) {
		return
	}
	var drops helpers
	reclaimed := false
	for _, r := range d.renamings() {
		d.addDrops(&drops, compiled, r.table, r.table.OldName, r.table.SecondNames)
		reclaimed = reclaimed || slices.ContainsFunc(r.table.SecondNames, r.reclaims)
	}
	if !reclaimed {
		compiled.Units = append(d.breakingUnits(drops), compiled.Units...)
		return
	}
	unit := &compiled.Units[slices.IndexFunc(compiled.Units, func(unit program.Unit) bool {
		return carries(compiled, unit, plan.RenameTable, plan.RenameColumn)
	})]
	unit.Statements, unit.Changes = slices.Concat(drops.statements, unit.Statements), slices.Concat(unit.Changes, drops.changes)
	unit.Tables = slices.Concat(unit.Tables, slices.Compact(drops.tables))
}

// dropSecondNamesAhead shows the same for the second names that an expand has yet to leave.
func (d *drafting) dropSecondNamesAhead(shown *program.Program) {
	var drops helpers
	for _, r := range d.renamings() {
		d.addDrops(&drops, shown, r.table, r.table.Name, r.after)
	}
	shown.Units = append(d.breakingUnits(drops), shown.Units...)
}

func (d *drafting) addDrops(drops *helpers, compiled *program.Program, table *catalog.Table, name catalog.Name, all []catalog.SecondName) {
	dialect, able := d.Dialect.Backfill().(SecondNames)
	// A view may have the copies, so it goes first.
	for _, views := range []bool{true, false} {
		for _, second := range all {
			if !able || views != (second.Column == "") {
				continue
			}
			drops.add(name, dialect.DropSecondName(name, second))
			if !unfinished(second) {
				drops.changes = append(drops.changes, d.addDropChange(compiled, table, second)...)
			}
		}
	}
}

func (d *drafting) addDropChange(compiled *program.Program, table *catalog.Table, second catalog.SecondName) []string {
	return addChanges(compiled, []program.Change{program.NewChange("drop second name", d.secondLabel(table, second), "")})
}

func (d *drafting) breakingUnits(drops helpers) []program.Unit {
	units := secondNameUnits(drops, d.Dialect.Backfill().Syntax().Mode)
	for i := range units {
		units[i].Hazards = []program.Hazard{program.Breaks}
		if dialect, copies := d.Dialect.Backfill().(Copier); copies {
			units[i].Outwait = dialect.Outwait(units[i].Tables)
		}
	}
	return units
}

func secondNameUnits(h helpers, mode program.Mode) []program.Unit {
	units := h.units(mode)
	for i := range units {
		units[i].About = "changing the second names"
	}
	return units
}

func withoutBreaks(hazards []program.Hazard) []program.Hazard {
	return slices.DeleteFunc(hazards, func(hazard program.Hazard) bool { return hazard == program.Breaks })
}
