package scriptreview

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Options are the user's say in a review.
type Options struct {
	// Guard makes the data-loss rule binding. Without it, a loss is a warning.
	Guard             bool
	AcceptDataLoss    bool
	AcceptDataLossFor []string
	ForbidBlocking    bool
	// Empty says that the runner has found no table in the database's home namespace.
	Empty bool
	// OneTransaction says that the scripts commit together, so that each keeps the locks of those before it.
	OneTransaction bool
}

// Review is what some scripts would discard and block. Its guards are in the order of its findings.
type Review struct {
	program.ScriptReview
	// Failure is what cut short a review that only warns.
	Failure error

	dialect  Dialect
	findings []*finding
	// guardsAt has the places of each statement's guards, by the name of its script and its index there.
	guardsAt map[string]map[int][]int
	// blocking has the scripts with a stall.
	blocking map[string]bool
	// denied is the server's answer to the first count of a loss that is not approved, and that the role may not make.
	denied error
}

// Judge reviews scripts against the database, in the open transaction. It asks the database only if the scripts concern something
// that they did not make. It fails only where the options make its answer binding, and otherwise sets the review's Failure.
func Judge(ctx context.Context, db session.Session, dialect Dialect, scripts []Script, options Options) (*Review, error) {
	pace := Hurried
	if options.Guard || options.ForbidBlocking {
		pace = Patient
	}
	w, err := inspectAndWalk(ctx, db, dialect, scripts, options, pace)
	if err != nil && pace == Patient {
		return nil, err
	} else if err != nil {
		r := Estimate(dialect, scripts, options)
		r.Failure = err
		return r, nil
	}
	r, err := newReview(w)
	if err != nil {
		return nil, err
	}
	if !options.Guard {
		pace = Hurried
	}
	if r.Failure = r.countStored(ctx, db, pace); r.Failure != nil && options.Guard {
		return nil, r.Failure
	}
	for i, f := range r.findings {
		if f.stall != "" && r.Counts[i] == 0 && r.Unproven(i, false) {
			r.addStall(stall{f.at.script, f.stall})
		}
	}
	return r, nil
}

func inspectAndWalk(ctx context.Context, db session.Session, dialect Dialect, scripts []Script, options Options, pace Pace) (*walk, error) {
	w, err := safeWalk(dialect, options, nil, scripts)
	if err != nil {
		return nil, err
	}
	if !w.needed {
		w.findings = nil
		return w, nil
	}
	live, err := dialect.Inspect(ctx, db, w.wanted(), pace)
	if err != nil {
		return nil, err
	}
	return safeWalk(dialect, options, live, scripts)
}

// safeWalk turns a panic into an error, since a statement that we misread must not stop a deploy that the server would run.
func safeWalk(dialect Dialect, options Options, live *Catalog, scripts []Script) (w *walk, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = failure.New(failure.Permanent, "", "dbmigrate failed to read the scripts for their review: %v", cause)
		}
	}()
	return walkThrough(dialect, options, live, scripts), nil
}

// Estimate reviews scripts without a database, so it can say only what may be lost.
func Estimate(dialect Dialect, scripts []Script, options Options) *Review {
	w, err := safeWalk(dialect, options, nil, scripts)
	if err != nil {
		w = walkThrough(dialect, options, nil, nil)
	}
	w.findings = slices.DeleteFunc(w.findings, func(f *finding) bool { return len(f.counts) == 0 })
	// Which entries are ambiguous depends on the database.
	r, _ := newReview(w)
	r.Offline, r.Failure = true, err
	return r
}

// newReview returns a review even with an error.
func newReview(w *walk) (*Review, error) {
	p := &program.Program{}
	r := &Review{dialect: w.dialect, findings: w.findings, guardsAt: map[string]map[int][]int{}, blocking: map[string]bool{}}
	for i, f := range w.findings {
		description := f.change + " in " + f.at.String()
		p.Guards = append(p.Guards, program.Guard{Risk: f.risk, Name: f.name, Description: description})
		for _, view := range f.views {
			if !w.scriptedViews[view.Name.Name] {
				p.DroppedObjects = append(p.DroppedObjects,
					program.DroppedObject{Name: f.name, Description: description, Object: "view " + w.label(view.Name)})
			}
		}
		if r.guardsAt[f.at.script] == nil {
			r.guardsAt[f.at.script] = map[int][]int{}
		}
		r.guardsAt[f.at.script][f.at.index] = append(r.guardsAt[f.at.script][f.at.index], i)
	}
	if len(w.unjudged) > 0 && !w.options.Empty {
		p.Warnings = append(p.Warnings, advice.New("These statements cannot be judged without being run, so check by hand what they "+
			"discard or block:%s", program.Bulleted(w.unjudged)))
	}
	approvals, err := w.approvals()
	r.ScriptReview = program.ScriptReview{Review: program.NewReview(p, approvals), Guarded: w.options.Guard}
	r.Limits.ForbidBlocking = w.options.ForbidBlocking
	if !w.offline {
		for _, s := range w.stalls {
			r.addStall(s)
		}
	}
	return r, err
}

func (r *Review) addStall(s stall) {
	r.blocking[s.script], r.Stalls = true, append(r.Stalls, program.Stall{Message: s.message})
}

// Hazards are those that the review has found in one script.
func (r *Review) Hazards(script string) (hazards []program.Hazard) {
	for _, guards := range r.guardsAt[script] {
		if len(hazards) == 0 && slices.ContainsFunc(guards, func(i int) bool { return r.Counts[i] != 0 }) {
			hazards = append(hazards, program.Loses)
		}
	}
	if r.blocking[script] {
		hazards = append(hazards, program.Blocks)
	}
	return hazards
}

// Admit is Refusal for scripts that are about to run. A loss that could not be counted then stops them too, unless it is approved.
func (r *Review) Admit() error {
	if err := r.Refusal(); err != nil || !r.Guarded {
		return err
	}
	return r.denied
}
