package history

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// rechecks are the second counts that a step needs. While BeforeLoss is still to be called, an approved loss must be counted too.
func (a *attempt) rechecks(s *script, next step) []scriptreview.Recheck {
	if a.review == nil {
		return nil
	}
	return a.review.Rechecks(s.Name, next.from, next.to, a.options.BeforeLoss != nil)
}

// needsTransaction reports whether a statement that was to run alone needs a lock that only a transaction can hold.
func (a *attempt) needsTransaction(s *script, next step) bool {
	rechecks := a.rechecks(s, next)
	return len(rechecks) > 0 && rechecks[0].Unlock == ""
}

func (a *attempt) recount(ctx context.Context, recheck scriptreview.Recheck) error {
	if err := a.review.Recount(ctx, a.db, recheck); err != nil {
		return err
	}
	return a.admit()
}

// sendRechecked is sendStep, with a pause for a recount before each statement that needs one.
func (a *attempt) sendRechecked(ctx context.Context, s *script, before []string, next step, after []string) (at int, err error) {
	for _, recheck := range a.rechecks(s, next) {
		if at, err := s.sendStep(ctx, a.db, before, step{from: next.from, to: recheck.Index}, recheck.Lock); err != nil {
			return at, err
		}
		if err := a.recount(ctx, recheck); err != nil {
			return notInScript, err
		}
		before, next.from = nil, recheck.Index
	}
	return s.sendStep(ctx, a.db, before, next, after)
}

// execRechecked is the server's ExecAlone for the script's next statement, after any recount that it needs.
func (a *attempt) execRechecked(ctx context.Context, s *script, canReconnect bool) (undone bool, err error) {
	statement := s.statements.at(s.committed)
	rechecks := a.rechecks(s, step{from: s.committed, to: s.committed + 1})
	if len(rechecks) == 0 {
		return a.server.ExecAlone(ctx, a.db, statement, canReconnect)
	}
	recheck := rechecks[0]
	// If this fails, the connection is broken, and its locks are gone.
	unlock := func() { _ = a.db.Exec(ctx, recheck.Unlock) }
	defer unlock()
	for _, lock := range recheck.Lock {
		if _, err := a.server.ExecAlone(ctx, a.db, Statement{SQL: lock}, canReconnect); err != nil && !hasNumber(err, recheck.Missing) {
			return false, notRun(err)
		}
	}
	if err := a.recount(ctx, recheck); err != nil {
		return false, notRun(err)
	}
	if undone, err = a.server.ExecAlone(ctx, a.db, statement, canReconnect); !hasNumber(err, recheck.Conflicts...) {
		return undone, err
	}
	unlock()
	return a.server.ExecAlone(ctx, a.db, statement, canReconnect)
}

func hasNumber(err error, numbers ...int) bool {
	rejection, rejected := errors.AsType[*session.Error](err)
	return rejected && slices.Contains(numbers, rejection.Number)
}

// notRun marks an error that came before the script's statement was sent.
func notRun(err error) error {
	unsent := *failure.From(err)
	unsent.Cause = errors.Join(err, session.ErrNotRun)
	return &unsent
}
