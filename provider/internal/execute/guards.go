package execute

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// countGuards takes the first count, which holds no one up, so that a refusal costs the application nothing.
func (a *attempt) countGuards(ctx context.Context) error {
	if len(a.review.Guards) == 0 {
		return nil
	}
	return a.watch(ctx, "checking the rows that the changes affect", func(ctx context.Context) error {
		counts, err := a.Server.Count(ctx, a.db, a.review.Guards)
		copy(a.review.Counts, counts)
		return err
	})
}

// admit passes only if the counts so far let the push go on.
func (a *attempt) admit(ctx context.Context) error {
	if err := a.review.Refusal(); err != nil || a.BeforeLoss == nil || len(a.review.Losses()) == 0 {
		return err
	}
	a.rollback(ctx)
	if err := a.BeforeLoss(ctx); err != nil {
		return err
	}
	a.BeforeLoss = nil
	return errReplan
}

// recount makes sure, with writers held off, that what a unit discards is still what was counted. It reports whether it
// took a lock. While BeforeLoss is still to be called, an approved loss must be counted too.
func (a *attempt) recount(ctx context.Context, unit program.Unit) (locked bool, err error) {
	var places []int
	var tables []catalog.Name
	var locks []string
	var guards []program.Guard
	for _, recount := range unit.Recounts {
		if recount.Always || a.review.Unproven(recount.Guard, a.BeforeLoss != nil) {
			guard := a.review.Guards[recount.Guard]
			guard.Count = recount.Count
			places, guards = append(places, recount.Guard), append(guards, guard)
			if !slices.Contains(locks, recount.Lock) {
				tables, locks = append(tables, recount.Table), append(locks, recount.Lock)
			}
		}
	}
	if len(places) == 0 {
		return false, nil
	}
	if err := a.Server.Exec(ctx, a.db, tables, locks...); err != nil {
		return false, err
	}
	counts, err := a.Server.Count(ctx, a.db, guards)
	if err != nil {
		return true, err
	}
	for i, count := range counts {
		a.review.Counts[places[i]] = count
	}
	a.review.Begun = len(a.journal.committed) > 0
	return true, a.admit(ctx)
}

// CountDenied is the server's refusal to show the rows that a change would discard. It stops a push, but not a plan.
type CountDenied struct{ Cause error }

func (c CountDenied) Error() string { return c.Cause.Error() }
func (c CountDenied) Unwrap() error { return c.Cause }

// IsCountDenied reports whether the counts that came with an error are still of use to a plan.
func IsCountDenied(err error) bool {
	_, denied := errors.AsType[CountDenied](err)
	return denied
}

// CountPlainly is Server.Count for guards that need no setup, on a server where a rejected query leaves its transaction open.
func CountPlainly(ctx context.Context, db session.Session, guards []program.Guard) (counts []int64, denied error) {
	queries := make([]string, len(guards))
	for i, guard := range guards {
		queries[i] = guard.Count.SQL
	}
	for len(counts) < len(queries) {
		more, err := session.Counts(ctx, db, queries[len(counts):])
		if counts = append(counts, more...); failure.HasCode(err, failure.CodeDenied) && session.Rejection(err) != nil {
			counts, denied = append(counts, program.Uncounted), CountDenied{err}
		} else if err != nil {
			return nil, err
		}
	}
	return counts, denied
}
