package plan

import "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"

// Phase is the part of a release that a plan carries out.
type Phase string

const (
	// Expand is the part that the old application can bear, and after which the new one can run. More is to follow.
	Expand Phase = "expand"
	// Contract is the rest.
	Contract Phase = "contract"
)

// Split cuts a diffed plan in two, so that an old and a new application can both work between the halves. backfilled marks the
// columns whose values come from a backfill. unsplittable has a line for each change that neither half can make without
// breaking one of the applications. The first half has the BreakingRenames, whose old names the caller must keep working.
//
// The contract half starts from the catalog that the expand half leaves, so it can be shown but not run.
func (p *Plan) Split(backfilled map[Object]bool) (expand, contract *Plan, unsplittable []string) {
	e := newExpansion(p, backfilled)
	for _, step := range p.Steps {
		e.take(step)
	}
	e.matchKeyTypes()
	expand, contract = e.halves()
	return expand, contract, e.unsplittable
}

// SplitForBackfill is Split for a push with no phases. Its first half makes only what a backfill needs: the renames, the enums,
// and the columns that are filled or read.
func (p *Plan) SplitForBackfill(backfilled, read map[Object]bool) (first, rest *Plan) {
	e := newExpansion(p, backfilled)
	for _, step := range p.Steps {
		switch step.Kind {
		case CreateEnum, AddEnumValue:
			if findTable(p.Live, step.Enum.To.Name) == nil {
				e.take(step)
			}
		case AddColumn, AlterColumn:
			if column := (Object{step.Table.From.Name, step.Column.To.Name}); backfilled[column] || step.Kind == AddColumn && read[column] {
				e.take(step)
			}
		}
	}
	return e.halves()
}

// halves plans the way to the catalog between the phases, and the way on from it. Diff then adds all that follows from a
// change, such as a key that must be added again.
func (e *expansion) halves() (expand, contract *Plan) {
	expand = e.replan(e.Live, e.between, Expand)
	for _, step := range e.Steps {
		if step.Kind.Renames() {
			expand.add(step)
		}
	}
	expand.Diff()
	expand.Kept = e.Kept

	live := e.between.Clone()
	live.Details, live.OtherRelations = e.Live.Details, e.Live.OtherRelations
	rememberNames(live)
	contract = e.replan(live, e.Wanted, Contract)
	contract.Diff()
	return expand, contract
}

// replan starts another plan under the same rules and options.
func (p *Plan) replan(live, wanted *catalog.Database, phase Phase) *Plan {
	other := &Plan{
		Live: live, Wanted: wanted, Phase: phase, Approved: p.Approved, Edit: p.Edit, rules: p.rules, options: p.options,
		conversions: map[*catalog.Column]Conversion{}, redefined: map[*catalog.Column]bool{},
	}
	other.pairTables()
	return other
}
