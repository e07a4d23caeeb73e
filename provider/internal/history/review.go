package history

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// errBeforeLoss ends a transaction, or a script's run, so that BeforeLoss can be called while nothing is locked.
var errBeforeLoss = errors.New("a loss is about to be made")

// excerpt collects the statements of a script that a review needs, while the script is split anyway.
type excerpt struct {
	scriptreview.Script
	syntax sqlscan.Dialect
	// committed is the number of statements that an earlier run has committed.
	committed, count, transaction int
	// begun is the number that were kept when the script's own open transaction began, and -1 without one.
	begun int
}

func (d *Deploy) newExcerpt(next Pending) *excerpt {
	e := &excerpt{Script: scriptreview.Script{Name: next.Name}, syntax: d.dialect.Syntax(), begun: -1}
	if next.Begun != nil {
		e.committed = next.Begun.resumeAt
	}
	return e
}

func (e *excerpt) add(statement Statement) {
	switch statement.Kind {
	case Begin:
		e.begun = len(e.Statements)
	case Commit, Rollback:
		if statement.Kind == Rollback && e.begun >= 0 {
			e.Statements = e.Statements[:e.begun]
		}
		e.begun = -1
		e.transaction++
	case Alone:
		e.transaction++
		defer func() { e.transaction++ }()
	}
	if scriptreview.Matters(e.syntax, statement.SQL) {
		e.Statements = append(e.Statements, scriptreview.Statement{
			SQL: statement.SQL, Index: e.count, Line: statement.Line, Transaction: e.transaction,
			Committed: e.count < e.committed, ForScript: statement.Scope == ForScript,
		})
	}
	e.count++
}

// judge checks and reviews the pending scripts. The review is nil for an outline, which lacks them.
// It also returns the first script, as checkScripts does.
func (a *attempt) judge(ctx context.Context, state State, pending []Pending) (*scriptreview.Review, *script, error) {
	first, scripts, err := a.checkScripts(pending)
	if err != nil || len(scripts) < len(pending) {
		return nil, first, err
	}
	earlier := a.newExcerpt(Pending{})
	earlier.committed = len(a.settings)
	for _, setting := range a.settings {
		earlier.add(setting)
	}
	options := a.reviewOptions()
	options.Empty = !state.HasUserTables && !slices.ContainsFunc(state.Records, func(r Record) bool { return r.Outcome == Applied })
	review, err := scriptreview.Judge(ctx, a.db, a.dialect.Reviewer(), slices.Insert(scripts, 0, earlier.Script), options)
	if err != nil {
		return nil, first, err
	}
	if options.OneTransaction && len(review.Result().Stalls) > 0 {
		review.Warnings = append(review.Warnings, advice.Plain("The pending migrations run in one transaction, so a later migration "+
			"spares a lock only if it is in a later deploy, and neither COMMIT nor CONCURRENTLY can be used."))
	}
	if review.Failure != nil {
		review.Warnings = append(review.Warnings, advice.New("The pending migrations were not checked against the rows: %s",
			a.mask.message(failure.From(review.Failure).Reason())))
		if ctx.Err() != nil {
			return nil, first, review.Failure
		}
	}
	return review, first, nil
}

func (d *Deploy) reviewOptions() scriptreview.Options {
	_, oneTransaction := d.format.(OperationFormat)
	return scriptreview.Options{
		Guard: d.options.Guard, AcceptDataLoss: d.options.AcceptDataLoss, AcceptDataLossFor: d.options.AcceptDataLossFor,
		ForbidBlocking: d.options.Limits.ForbidBlocking, OneTransaction: oneTransaction,
	}
}

// reviewPlan adds the review to a plan, and fails where a deploy would be refused.
func (a *attempt) reviewPlan(ctx context.Context, state State, pending []Pending, result *Result) error {
	review, _, err := a.judge(ctx, state, pending)
	if review == nil {
		return err
	}
	result.addReview(review)
	for i, next := range pending {
		result.Program.Units[i].Hazards = review.Hazards(next.Name)
	}
	return review.Refusal()
}

// estimateLosses is the review of an offline plan. A script that cannot be split is refused later.
func (d *Deploy) estimateLosses(pending []Pending) *scriptreview.Review {
	scripts := make([]scriptreview.Script, len(pending))
	split := func(sql string) Splitter { return d.dialect.Split(sql, catalog.Name{}) }
	for i, next := range pending {
		kept := d.newExcerpt(next)
		for statement, err := range Statements(d.format.Split(next.Migration, split)) {
			if err == nil {
				kept.add(statement)
			}
		}
		scripts[i] = kept.Script
	}
	return scriptreview.Estimate(d.dialect.Reviewer(), scripts, d.reviewOptions())
}

func (r *Result) addReview(review *scriptreview.Review) {
	if review != nil {
		found := review.Result()
		r.Losses, r.Stalls, r.Warnings = found.Losses, found.Stalls, append(r.Warnings, found.Warnings...)
	}
}

// admitPending is called under the migration lock, and passes only if the pending scripts may run. If it reports false,
// a review has failed that only warns, and the transaction is to be started anew.
func (a *attempt) admitPending(ctx context.Context, state State, pending []Pending) (bool, error) {
	// Once scripts have run, what they made would look like stored data, so the review then stays.
	stale := a.options.Guard && !a.hasReviewed && !a.hasRun()
	if a.reviewed != nil && !stale && !slices.ContainsFunc(pending, func(next Pending) bool { return !a.reviewed[next.Name] }) {
		return true, a.admit()
	}
	review, first, err := a.judge(ctx, state, pending)
	if err != nil {
		return false, err
	}
	failed := review != nil && review.Failure != nil
	// A lost connection is no fault of the review's, unless it happens again.
	if failed && failure.From(review.Failure).Asleep && !a.reviewWasCut {
		a.reviewWasCut = true
		return false, review.Failure
	}
	a.review, a.reviewed, a.hasReviewed, a.current = review, map[string]bool{}, true, cmp.Or(a.current, first)
	for _, next := range pending {
		a.reviewed[next.Name] = true
	}
	if failed {
		a.known = nil
	}
	return !failed, a.admit()
}

// hasRun reports whether any statement may have been committed.
func (d *Deploy) hasRun() bool {
	return len(d.applied.Migrations)+len(d.unanswered) > 0 || d.current != nil && (d.current.seenCommitted() > 0 || d.current.commitUnanswered)
}

// admit passes only if the counts so far let the deploy go on.
func (a *attempt) admit() error {
	if a.review == nil {
		return nil
	}
	a.review.Begun = a.hasRun()
	if err := a.review.Admit(); err != nil || a.options.BeforeLoss == nil || len(a.review.Losses()) == 0 {
		return err
	}
	return errBeforeLoss
}

// beforeLoss answers errBeforeLoss, and returns any other error as it is.
func (a *attempt) beforeLoss(ctx context.Context, err error) error {
	if !errors.Is(err, errBeforeLoss) {
		return err
	}
	if err := a.options.BeforeLoss(ctx); err != nil {
		return err
	}
	a.options.BeforeLoss, a.known = nil, nil
	return nil
}
