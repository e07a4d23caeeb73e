package program

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// Review is a program with the rows that stand against it. It applies the data-loss rule.
type Review struct {
	*Program
	Approvals Approvals
	// Counts has the latest count of each guard.
	Counts []int64
	// Begun says that some of the push has been committed.
	Begun bool
}

// NewReview starts with every count at zero.
func NewReview(p *Program, approvals Approvals) *Review {
	return &Review{Program: p, Approvals: approvals, Counts: make([]int64, len(p.Guards))}
}

// Loss is something stored that a push discards.
type Loss struct {
	// Name is the entry of acceptDataLossFor that approves it.
	Name   string `json:"name"`
	Change string `json:"change"`
	// Rows is the number of rows or values lost, and Objects are the hand-made objects.
	Rows     int64    `json:"rows"`
	Objects  []string `json:"objects,omitempty"`
	Approved bool     `json:"approved"`

	risk   plan.Risk
	rename *Rename
}

// Extent says how much is lost.
func (l Loss) Extent() string {
	var parts []string
	switch {
	case l.Rows == 0:
	case l.risk == plan.DroppedRows:
		parts = append(parts, Counted(l.Rows, "row"))
	case l.risk == plan.AlteredValues:
		parts = append(parts, Counted(l.Rows, "value")+" would change")
	default:
		parts = append(parts, Counted(l.Rows, "value"))
	}
	return strings.Join(append(parts, l.Objects...), ", ")
}

// Losses lists what the counts so far say would be lost.
func (r *Review) Losses() []Loss {
	var losses []Loss
	byName := map[string]int{}
	for i, guard := range r.Guards {
		if guard.Risk.Loses() {
			byName[guard.Name] = len(losses)
			losses = append(losses, Loss{
				Name: guard.Name, Change: guard.Description, Rows: max(r.Counts[i], 0), Approved: r.Approvals.cover(guard.Name),
				risk: guard.Risk, rename: guard.Rename,
			})
		}
	}
	for _, dropped := range r.DroppedObjects {
		if _, listed := byName[dropped.Name]; !listed {
			byName[dropped.Name] = len(losses)
			losses = append(losses, Loss{Name: dropped.Name, Change: dropped.Description, Approved: r.Approvals.cover(dropped.Name)})
		}
		loss := &losses[byName[dropped.Name]]
		loss.Objects = append(loss.Objects, dropped.Object)
	}
	return slices.DeleteFunc(losses, func(l Loss) bool { return l.Rows == 0 && len(l.Objects) == 0 })
}

// Unproven reports whether a guard let a loss through only because there was nothing to lose, which a row written since
// could change. With evenApproved, that includes approved losses.
func (r *Review) Unproven(place int, evenApproved bool) bool {
	guard := r.Guards[place]
	return guard.Risk.Loses() && r.Counts[place] <= 0 && (evenApproved || !r.Approvals.cover(guard.Name))
}

// Result is what a push did, or would do.
type Result struct {
	Statements []string      `json:"statements"`
	Warnings   []advice.Text `json:"warnings,omitempty"`
	Losses     []Loss        `json:"losses,omitempty"`
	// Partial comes with an error after which the database may have some of the changes.
	Partial bool `json:"partial,omitempty"`
	// Program is the last one that was made.
	Program *Program `json:"-"`
}

// Result says what the program would do.
func (r *Review) Result() Result {
	result := Result{Statements: SQL(r.Units...), Losses: r.Losses(), Program: r.Program}
	warn := func(format string, args ...any) {
		result.Warnings = append(result.Warnings, advice.New(format, args...))
	}
	for _, stall := range r.Stalls {
		warn("%s", stall.Message)
	}
	result.Warnings = append(result.Warnings, r.Warnings...)
	for _, loss := range result.Losses {
		if loss.Approved {
			warn("approved data loss: %s (%s)", loss.Change, loss.Extent())
		}
	}
	for _, entry := range r.Approvals.unused(r.Program) {
		warn("%s: %q matches no loss in this push, and can be removed", input.AcceptDataLossFor, entry)
	}
	if len(r.Kept) > 0 && len(result.Statements) > 0 {
		warn("%s leaves in place:%s", input.KeepRemoved, Bulleted(r.Kept))
	}
	return result
}

// Estimate is Result for a program that was made without a database. With no rows to count, what may be lost is only a warning.
func (r *Review) Estimate() Result {
	result := Result{Statements: SQL(r.Units...), Warnings: slices.Clone(r.Warnings), Program: r.Program}
	for _, guard := range r.Guards {
		if !guard.Risk.Loses() {
			continue
		}
		consequence := "the push will be refused if it does"
		if r.Approvals.cover(guard.Name) {
			consequence = "that is approved"
		}
		result.Warnings = append(result.Warnings, advice.New("%s may lose data; %s", guard.Description, consequence))
	}
	return result
}
