package history

import (
	"context"
	"errors"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// runStepwise runs a script that takes more than the one transaction, while a second session holds the lock.
func (d *Deploy) runStepwise(ctx context.Context, db session.Session, s *script) error {
	release, held, err := d.holdLock(ctx, db)
	if err != nil {
		return err
	}
	defer release()
	found, err := d.settled(ctx, db)
	// Another deploy may have got in while the lock changed hands.
	if err != nil || found.refusal != nil || len(found.pending) == 0 || found.pending[0].Name != s.Name {
		return err
	}
	// Without the lock, a row that this deploy did not write may be that of one still at work.
	if !held && found.begun != nil && !s.committing && s.witnessed == nil {
		return d.earlierFailure([]Row{*found.begun})
	}
	if s, err = d.take(db, found); err != nil {
		return err
	}
	if err := d.checkAlone(db, *s); err != nil {
		return err
	}
	for d.current == s && (err == nil || errors.Is(err, errRegrouped)) {
		if next := s.next(); next.alone {
			err = d.runAlone(ctx, db, s)
		} else {
			err = within(ctx, db, func() error { return d.transact(ctx, db, s, next) })
		}
	}
	if failed, ok := errors.AsType[*scriptFailure](err); ok {
		return failed.explain(within(ctx, db, func() error { return d.commitRow(ctx, db, s, failed.logs(), false) }))
	}
	return err
}

// settled reads the history once a commit that a lost connection had sent has ended.
func (d *Deploy) settled(ctx context.Context, db session.Session) (found survey, err error) {
	if err := db.Begin(ctx); err != nil {
		return found, err
	}
	defer rollback(ctx, db)
	return d.review(ctx, db, func(ctx context.Context, db session.Session) (State, error) {
		if err := d.dialect.SettleHistory(ctx, db); err != nil {
			return State{}, err
		}
		return d.dialect.ReadHistory(ctx, db)
	})
}

// checkAlone finds, before any of the script has run, a lone statement that the session cannot run.
func (d *Deploy) checkAlone(db session.Session, s script) error {
	for ; s.done < s.statements.count; s.advanceTo(s.next().to) {
		if !s.next().alone {
			continue
		}
		if _, _, err := d.enterAlone(db, &s); err != nil {
			return err
		}
	}
	return nil
}

func (d *Deploy) enterAlone(db session.Session, s *script) (before, after []string, err error) {
	before, after, err = d.dialect.EnterAlone(db, d.settingsFor(s), s.statements.at(s.done))
	if err != nil {
		err = failure.New(failure.Permanent, "", "migration %s can't run %s: %v", s.Name, s.locate(s.done), err)
	}
	return before, after, err
}

// runAlone records that a statement is in doubt, runs it, and records that it is done.
func (d *Deploy) runAlone(ctx context.Context, db session.Session, s *script) error {
	before, after, err := d.enterAlone(db, s)
	if err != nil {
		return err
	}
	at, logs := s.done, s.inDoubt()
	s.witnessed = &testimony{logs, at}
	if err := within(ctx, db, func() error { return d.commitRow(ctx, db, s, logs, false) }); err != nil {
		return s.interrupted(err)
	}
	if err := db.Exec(ctx, before...); err != nil {
		return s.interrupted(err)
	}
	// These only tidy up, and a broken session shows at its next use.
	defer func() { _ = db.Exec(ctx, after...) }()
	err = d.send(ctx, db, s)
	undone := ctx.Err() == nil && d.undone(s.statements.at(at), err)
	if errors.Is(err, session.ErrNotRun) || undone && failure.From(err).Kind == failure.Transient {
		// If this cannot be recorded, only this deploy knows that the statement may be sent again.
		_ = within(ctx, db, func() error { return d.commitProgress(ctx, db, s, at) })
		d.withdraw(ctx, db, s)
		return s.interrupted(err)
	}
	if err != nil {
		s.witnessed = nil
		if rejection, rejected := errors.AsType[*session.Error](err); rejected && ctx.Err() == nil && !failure.From(err).Asleep {
			failed := s.rejected(at, rejection, err)
			failed.alone = !undone
			return failed
		}
		return s.unknownOutcome(err)
	}
	s.witnessed.done++
	return within(ctx, db, func() error { return d.commitProgress(ctx, db, s, at+1) })
}

func (d *Deploy) undone(statement Statement, err error) bool {
	undoer, knows := d.dialect.(Undoer)
	rejection, rejected := errors.AsType[*session.Error](err)
	return knows && rejected && undoer.Undone(statement, rejection)
}

// within calls work in a transaction, which work must commit.
func within(ctx context.Context, db session.Session, work func() error) error {
	if err := db.Begin(ctx); err != nil {
		return err
	}
	err := work()
	if err != nil {
		rollback(ctx, db)
	}
	return err
}
