package push

import (
	"cmp"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// Drift says how to tell the changes that an edit to the schema explains from the others, and what to do about those.
type Drift struct {
	// Previous returns a new copy of the catalog that was pushed last, or nil if none was. Without it, no change counts as drift.
	Previous func() (*catalog.Database, error)
	Action   DriftAction
}

// DriftAction is what a push does about drift.
type DriftAction int

// The actions.
const (
	RevertDrift DriftAction = iota
	KeepDrift
	RefuseDrift
)

// settleDrift returns the plan to run, and notes what to say of any drift.
func (p *Push) settleDrift(all *plan.Plan, approvals program.Approvals) (*plan.Plan, error) {
	if p.options.Drift.Previous == nil || len(all.Steps) == 0 {
		return all, nil
	}
	explained, conflicts, err := p.withoutDrift(all, approvals)
	if err != nil && p.options.Drift.Action == RevertDrift {
		// Reverting needs no previous schema, so one that cannot be compared must not stop it.
		return all, nil
	} else if err != nil {
		return nil, err
	}
	// What the other phase has left, or has yet to do, is no drift of this one's.
	edit := p.release.Share(explained)
	drift := program.Without(p.release.Share(all), program.IDs(edit))
	if len(drift) == 0 {
		return all, nil
	}
	listed := program.ListChanges(drift)
	switch p.options.Drift.Action {
	case RefuseDrift:
		return nil, failure.New(failure.Forbidden, "", "the database has drifted, so nothing was changed. "+
			"The edit to the schema does not explain these changes:%s", listed).
			WithHint("To adopt what was done by hand, add it to the schema.\nTo leave it:  %s\nTo undo it:   %s",
				input.OnDrift.Is("keep"), input.OnDrift.Is("revert"))
	case KeepDrift:
		if len(conflicts) > 0 {
			return nil, failure.New(failure.Forbidden, "", "the edit to the schema cannot be made while the drift is kept, "+
				"so nothing was changed%s", program.Bulleted(conflicts)).
				WithHint("Take what has been dropped out of the schema, or bring it back with %s.", input.OnDrift.Is("revert"))
		}
		p.noteDrift(advice.New("The database has drifted. With %s, these changes are not made:%s", input.OnDrift.Is("keep"), listed), edit)
		return explained, nil
	}
	p.noteDrift(advice.New("The database has drifted. The edit to the schema does not explain these changes, which undo that "+
		"(%s leaves it):%s", input.OnDrift.Is("keep"), listed), edit)
	return all, nil
}

func (p *Push) withoutDrift(all *plan.Plan, approvals program.Approvals) (explained *plan.Plan, conflicts []string, err error) {
	edit, err := p.edit()
	if err != nil {
		return nil, nil, err
	}
	explained, conflicts = all.WithoutDrift(edit, func(object plan.Object) bool { return approvals.Name(all.Label(object)) })
	return explained, conflicts, nil
}

// edit plans the way from the catalog that was pushed last.
func (p *Push) edit() (*plan.Plan, error) {
	previous, err := p.options.Drift.Previous()
	if err != nil {
		return nil, err
	}
	options := p.options.Options
	options.CheckDrops = nil
	return p.planFrom(previous, options)
}

// editSteps has none where the edit is not known, so that it explains nothing.
func (p *Push) editSteps() []plan.Step {
	if p.options.Drift.Previous == nil {
		return nil
	}
	edit, err := p.edit()
	if err != nil {
		return nil
	}
	return edit.Steps
}

func (p *Push) noteDrift(warning advice.Text, edit []program.Change) {
	if len(edit) > 0 {
		warning = advice.New("%s\nThe edit explains these:%s", warning, program.ListChanges(edit))
	}
	p.driftWarning = cmp.Or(p.driftWarning, warning)
}
