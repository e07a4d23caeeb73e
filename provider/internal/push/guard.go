package push

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Loss is something stored that a push discards.
type Loss struct {
	// Name is the entry of acceptDataLossFor that approves it.
	Name   string `json:"name"`
	Change string `json:"change"`
	// Rows is the number of rows or values lost, and Objects are the hand-made objects.
	Rows     int64    `json:"rows"`
	Objects  []string `json:"objects,omitempty"`
	Approved bool     `json:"approved"`

	hazard plan.Hazard
}

func (l Loss) extent() string {
	var parts []string
	switch {
	case l.Rows == 0:
	case l.hazard.Risk == plan.DroppedRows:
		parts = append(parts, counted(l.Rows, "row"))
	case l.hazard.Risk == plan.AlteredValues:
		parts = append(parts, counted(l.Rows, "value")+" would change")
	default:
		parts = append(parts, counted(l.Rows, "value"))
	}
	return strings.Join(append(parts, l.Objects...), ", ")
}

// review is a plan with the rows that stand against it.
type review struct {
	dialect   Dialect
	plan      *plan.Plan
	script    Script
	approvals *approvals
	hazards   []plan.Hazard
	counts    []int64
	// begun says that some of the script has been committed.
	begun bool
}

// confirm counts again, with writers held off, whatever was let through only because no row would
// be lost. The first count holds no one up, so a refusal costs the application nothing.
// With evenApproved, that includes approved changes.
func (r *review) confirm(ctx context.Context, db session.Session, steps []plan.Step, evenApproved bool) (held bool, err error) {
	unproven := map[plan.Step][]int{}
	for i, hazard := range r.hazards {
		if r.unproven(i, evenApproved) {
			unproven[hazard.Step] = append(unproven[hazard.Step], i)
		}
	}
	var places []int
	var guarded []plan.Step
	for _, step := range steps {
		if len(unproven[step]) > 0 {
			places, guarded = append(places, unproven[step]...), append(guarded, step)
		}
	}
	if len(places) == 0 {
		return false, nil
	}
	return true, r.countHeld(ctx, db, tablesOf(guarded), places)
}

// unproven reports whether a hazard was let through only because no row would be lost.
func (r *review) unproven(place int, evenApproved bool) bool {
	hazard := r.hazards[place]
	return hazard.Risk.Loses() && r.counts[place] <= 0 && (evenApproved || !r.approvals.cover(hazard.Object(), hazard.Risk))
}

func (r *review) countHeld(ctx context.Context, db session.Session, tables []*catalog.Table, places []int) error {
	hazards := make([]plan.Hazard, len(places))
	for i, place := range places {
		hazards[i] = r.hazards[place]
	}
	if err := r.dialect.Hold(ctx, db, tables); err != nil {
		return err
	}
	counts, err := r.dialect.Count(ctx, db, r.plan, hazards)
	for i, count := range counts {
		r.counts[places[i]] = count
	}
	return err
}

func (r *review) losses() []Loss {
	var losses []Loss
	byName := map[string]int{}
	for i, hazard := range r.hazards {
		if !hazard.Risk.Loses() {
			continue
		}
		loss := Loss{
			Name: r.plan.Label(hazard.Object()), Change: r.plan.Describe(hazard, r.dialect.Spell), Rows: max(r.counts[i], 0),
			Approved: r.approvals.cover(hazard.Object(), hazard.Risk), hazard: hazard,
		}
		if hazard.Risk == plan.AlteredValues {
			loss.Name += castSuffix
		}
		byName[loss.Name] = len(losses)
		losses = append(losses, loss)
	}
	for _, casualty := range r.script.Casualties {
		name := r.plan.Label(casualty.Object)
		if _, listed := byName[name]; !listed {
			byName[name] = len(losses)
			approved := r.approvals.cover(casualty.Object, plan.RemadeValues)
			losses = append(losses, Loss{Name: name, Change: casualty.Change, Approved: approved, hazard: plan.Hazard{Risk: plan.RemadeValues}})
		}
		losses[byName[name]].Objects = append(losses[byName[name]].Objects, casualty.What)
	}
	return slices.DeleteFunc(losses, func(l Loss) bool { return l.Rows == 0 && len(l.Objects) == 0 })
}

func (r *review) result() Result {
	result := Result{Statements: SQL(r.script.Prelude, r.script.Statements), Losses: r.losses(), Warnings: slices.Concat(r.script.Notes, r.script.Warnings, r.plan.HiddenValues())}
	for _, loss := range result.Losses {
		if loss.Approved {
			result.Warnings = append(result.Warnings, fmt.Sprintf("approved data loss: %s (%s)", loss.Change, loss.extent()))
		}
	}
	for _, entry := range r.approvals.unused() {
		result.Warnings = append(result.Warnings, fmt.Sprintf("acceptDataLossFor: %q matches no loss in this push, and can be removed", entry))
	}
	if len(r.plan.Kept) > 0 && len(result.Statements) > 0 {
		result.Warnings = append(result.Warnings, "keepRemoved leaves in place:"+bulleted(r.plan.Kept))
	}
	return result
}
