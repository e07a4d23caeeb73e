package program

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// Pin is the changes that were reviewed. A run may make those, or fewer.
type Pin struct {
	// Name says where they were reviewed, as in "the saved plan".
	Name string `json:"name"`
	// IDs are those of the changes, and of what an interrupted run may leave of them.
	IDs []string `json:"ids"`
}

// NewPin allows the changes.
func NewPin(name string, changes []Change) Pin {
	pin := Pin{Name: name}
	for _, change := range changes {
		pin.IDs = append(append(pin.IDs, change.ID), change.Remainders...)
	}
	return pin
}

// Limits are what a run is held to, besides the data-loss rule.
type Limits struct {
	Pins           []Pin
	ForbidBlocking bool
}

// CheckChanges refuses the changes that a pin lacks. outcome completes "so ...", as in "nothing was changed".
func (l Limits) CheckChanges(changes []Change, outcome string) error {
	for _, pin := range l.Pins {
		// A plan for a database that does not exist yet cannot tell which of its schemas will be missing.
		others := slices.DeleteFunc(Without(changes, pin.IDs), func(c Change) bool { return c.Kind == plan.CreateNamespace.String() })
		if len(others) > 0 {
			return failure.New(failure.Forbidden, "", "this run would make changes that are not in %s, so %s%s",
				pin.Name, outcome, ListChanges(others)).
				WithHint("The database or the project has changed since then. Plan again, and review the new plan.")
		}
	}
	return nil
}

// CheckStalls refuses any stall, if blocking is forbidden.
func (l Limits) CheckStalls(stalls []Stall, outcome string) error {
	if !l.ForbidBlocking || len(stalls) == 0 {
		return nil
	}
	return failure.New(failure.Forbidden, "", "this run would block a large table, so %s%s", outcome, Bulleted(stallMessages(stalls))).
		WithHint("%s", advice.New("Make the change in a way that does not block, or run it at a quiet time without %s.", input.ForbidBlocking))
}
