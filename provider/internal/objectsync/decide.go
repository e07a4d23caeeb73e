package objectsync

import (
	"slices"
	"sync"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/objects"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
)

// decision is what one program does about the objects.
type decision struct {
	edits objects.Edits
	kept  []string
	// These are warnings, and zero where there is nothing to say.
	uncompared, drift advice.Text
}

// decide tells the edit to the files from drift, and leaves out what is not to be done now.
func (d Dialect) decide(p *plan.Plan, found objects.Edits) (decided decision, err error) {
	previous := texts(d.Previous)
	var uncompared []string
	edited := map[*objects.Object]bool{}
	for i, edit := range found {
		edited[edit.Object] = edit.Action == objects.Drop || previous[edit.Key()] != edit.Text()
		if edit.Uncompared {
			if uncompared = append(uncompared, string(edit.Kind)+" "+edit.Label()); !edited[edit.Object] {
				found[i].Action = objects.Keep
			}
		}
	}
	if len(uncompared) > 0 {
		decided.uncompared = advice.New("These objects were not compared with the files, since this role may not "+
			"create a temporary copy of them. Each counts as changed, unless it is known that its statement is not:%s",
			program.Bulleted(uncompared))
	}
	// An earlier part of the push, or an attempt that was cut off, may have changed the tables and left their objects for later.
	byEdit := sync.OnceValue(func() map[*objects.Object]bool {
		if p.Edit == nil {
			return nil
		}
		return followChanges(p, p.Edit(), slices.Clone(found), edited)
	})
	affected := followChanges(p, p.Steps, found, edited)
	var drift []program.Change
	for _, edit := range found {
		drifted := edit.Action != objects.Keep && !edited[edit.Object] && !affected[edit.Object] && !byEdit()[edit.Object]
		if drifted {
			drift = append(drift, change(edit))
		}
		switch {
		case edit.Action == objects.Drop && d.KeepRemoved:
			decided.kept = append(decided.kept, string(edit.Kind)+" "+edit.Label())
		case edit.Action == objects.Drop && p.Phase == plan.Expand, drifted && d.OnDrift == push.KeepDrift:
		default:
			decided.edits = append(decided.edits, edit)
		}
	}
	if len(drift) == 0 {
		return decided, nil
	}
	listed := program.ListChanges(drift)
	decided.drift = advice.New("Objects have drifted. The edit to their files does not explain these changes, which undo that "+
		"(%s leaves it):%s", input.OnDrift.Is("keep"), listed)
	switch d.OnDrift {
	case push.RefuseDrift:
		return decided, failure.New(failure.Forbidden, "", "the database has drifted, so nothing was changed. "+
			"The edit to the files of objects does not explain these changes:%s", listed).
			WithHint("To adopt what was done by hand, put it in the files.\nTo leave it:  %s\nTo undo it:   %s",
				input.OnDrift.Is("keep"), input.OnDrift.Is("revert"))
	case push.KeepDrift:
		decided.drift = advice.New("Objects have drifted. With %s, these changes are not made:%s", input.OnDrift.Is("keep"), listed)
	}
	return decided, nil
}

// plan is a copy of the tables' plan that has the edits too.
func (d decision) plan(p *plan.Plan) *plan.Plan {
	both := *p
	both.Objects = d.edits
	return &both
}

// report adds the edits to the changes of the program that makes them.
func (d decision) report(compiled *program.Program) *program.Program {
	first := map[string]int{}
	for i, unit := range compiled.Units {
		for _, statement := range unit.Statements {
			first[statement.Hint] = i
		}
	}
	for _, edit := range d.edits.Pending() {
		made := change(edit)
		compiled.Changes = append(compiled.Changes, made)
		if i, found := first[edit.Hint()]; found {
			compiled.Units[i].Changes = append(compiled.Units[i].Changes, made.ID)
		}
	}
	compiled.Kept = slices.Concat(compiled.Kept, d.kept)
	compiled.Warnings = append(compiled.Warnings, slices.DeleteFunc([]advice.Text{d.uncompared, d.drift}, advice.Text.IsZero)...)
	return compiled
}

// change describes an edit in terms that do not depend on how it is carried out.
func change(edit objects.Edit) program.Change {
	kind := string(edit.Kind)
	switch {
	case edit.Kind == objects.Schema:
		return program.NewChange(plan.CreateNamespace.String(), edit.Name.Name, "")
	case edit.Kind == objects.Grant:
		return program.NewChange("set privileges", edit.Label(), edit.Text())
	case edit.Kind.IsSetting():
		return program.NewChange("set "+kind, edit.Label(), edit.Text())
	case edit.Action == objects.Drop:
		return program.NewChange("drop "+kind, edit.Label(), "")
	}
	created := program.NewChange("create "+kind, edit.Label(), edit.Text())
	if edit.Action == objects.Create {
		return created
	}
	// Where DDL commits as it runs, an interrupted run may have dropped the object and not yet created it.
	replaced := program.NewChange("replace "+kind, edit.Label(), edit.Text())
	replaced.Remainders = []string{created.ID}
	return replaced
}
