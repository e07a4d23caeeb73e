package execute

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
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

// CountPlainly is Server.Count for guards that need no setup, and that the server never rejects.
func CountPlainly(ctx context.Context, db session.Session, guards []program.Guard) ([]int64, error) {
	queries := make([]string, len(guards))
	for i, guard := range guards {
		queries[i] = guard.Count.SQL
	}
	return session.Counts(ctx, db, queries)
}
