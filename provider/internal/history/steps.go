package history

import (
	"context"
	"errors"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// runInSteps runs a script that takes more than one transaction, while a second session holds the migration lock.
func (a *attempt) runInSteps(ctx context.Context, s *script) error {
	holder, err := a.holdLock(ctx)
	if err != nil {
		return err
	}
	defer a.releaseHolder(ctx, holder)
	status, err := a.settledStatus(ctx, s)
	// Another deploy may have got in while the lock changed hands.
	if err != nil || status.Refusal != nil || len(status.mended) > 0 || len(status.Pending) == 0 || status.Pending[0].Name != s.Name {
		return err
	}
	next := status.Pending[0]
	// Without the lock, a record that this deploy did not write may be that of a deploy that is still at work.
	if holder == nil && !a.hasLockFile && next.Begun != nil && !s.ownsRecord {
		return a.earlierFailure([]Record{*next.Begun})
	}
	if s, err = a.start(next); err != nil {
		return err
	}
	if err := a.checkAlone(*s); err != nil {
		return err
	}
	for a.current == s && (err == nil || errors.Is(err, errRegrouped)) {
		err = a.runStep(ctx, s, holder)
	}
	return a.recordFailure(ctx, err, a.inTransaction)
}

// settledStatus is the status once any commit that a lost connection had sent has ended.
func (a *attempt) settledStatus(ctx context.Context, s *script) (*Status, error) {
	if err := a.db.Begin(ctx); err != nil {
		return nil, err
	}
	defer a.rollback(ctx)
	if !s.commitUnanswered {
		if unchanged, err := a.historyUnchanged(ctx); unchanged || err != nil {
			return a.known, err
		}
	}
	if err := a.server.AwaitWriters(ctx, a.db, a.table.Name); err != nil {
		return nil, err
	}
	_, status, err := a.readStatus(ctx)
	return status, err
}

// runStep starts no step once the holder has lost the lock, and cancels a transaction that is running then.
func (a *attempt) runStep(ctx context.Context, s *script, holder *session.Holder) error {
	next := s.nextStep()
	if s.commitUnanswered = false; next.alone && !a.needsTransaction(s, next) {
		// Cancelling this statement would leave its outcome unknown, which needs a person, so it is left to finish.
		if err := whileLocked(ctx, holder, func(context.Context) error { return nil }); err != nil {
			return s.interrupted(err)
		}
		return a.runAlone(ctx, s)
	}
	var stepErr error
	err := whileLocked(ctx, holder, func(ctx context.Context) error {
		stepErr = a.inTransaction(ctx, func() error { return a.runTransaction(ctx, s, next) })
		return stepErr
	})
	switch _, rejected := errors.AsType[*scriptFailure](stepErr); {
	case err == nil, rejected:
		return stepErr
	// A table without notes shows only a script's end, so nothing can tell whether an earlier step committed.
	case s.commitUnanswered && !a.table.KeepsNotes && next.to < s.statements.count:
		return s.unknownCommit(next, err)
	case !errors.Is(err, stepErr):
		return s.interrupted(err)
	}
	return err
}
