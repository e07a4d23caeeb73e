package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// errRegrouped says that a step was rolled back, and is to be tried in other transactions.
var errRegrouped = errors.New("regrouped")

// advance does the next thing that the history calls for. The lock is taken and the history looked at
// afresh each time, since only a lock that ends with its transaction is safe through a pooler.
func (d *Deploy) advance(ctx context.Context, db session.Session) (done bool, err error) {
	var s *script
	stepwise := false
	err = d.locked(ctx, db, func() error {
		found, err := d.review(ctx, db, d.read)
		if err = cmp.Or(err, found.refusal); err != nil {
			return err
		}
		if !d.checked {
			if d.current, err = d.checkScripts(db, found.pending); err != nil {
				return err
			}
			d.checked = true
		}
		if !found.Exists || len(found.baseline) > 0 {
			return d.initialize(ctx, db, found)
		}
		if done = len(found.pending) == 0; done {
			return nil
		}
		if s, err = d.take(db, found); err != nil {
			return err
		}
		d.options.Status(fmt.Sprintf("applying migration %s, %d to go", s.Name, len(found.pending)))
		if stepwise = found.begun != nil || !s.atomic(); stepwise {
			return nil
		}
		return d.transact(ctx, db, s, s.next())
	})
	if err == nil && stepwise {
		return false, d.runStepwise(ctx, db, s)
	}
	if errors.Is(err, errRegrouped) {
		return false, nil
	}
	if failed, ok := errors.AsType[*scriptFailure](err); ok {
		return false, failed.explain(d.locked(ctx, db, func() error { return d.commitRow(ctx, db, s, failed.logs(), false) }))
	}
	return done, err
}

// locked calls work in a transaction that holds the lock, and rolls back what it does not commit.
func (d *Deploy) locked(ctx context.Context, db session.Session, work func() error) error {
	if err := session.BeginLocked(ctx, db, d.dialect.LockHistory, d.options.Status); err != nil {
		return err
	}
	defer d.dialect.UnlockHistory(ctx, db)
	defer rollback(ctx, db)
	return work()
}

func (d *Deploy) initialize(ctx context.Context, db session.Session, found survey) error {
	d.known = nil
	if !found.Exists {
		if err := d.dialect.CreateHistory(ctx, db); err != nil {
			return err
		}
	}
	if len(found.baseline) > 0 {
		rows := make([]Row, len(found.baseline))
		for i, m := range found.baseline {
			rows[i] = found.markedApplied(m)
		}
		if err := d.dialect.WriteHistory(ctx, db, rows...); err != nil {
			return err
		}
		d.note(d.baselineNote("are"))
	}
	return db.Commit(ctx)
}

// take readies the first pending migration, at the place where the history has it.
func (d *Deploy) take(db session.Session, found survey) (s *script, err error) {
	m := found.pending[0]
	if s = d.current; s == nil || s.Name != m.Name {
		if s, err = d.parse(db, m); err != nil {
			return nil, err
		}
		d.current = s
	}
	s.row, s.progress = found.newRow(m), progress{}
	if found.begun != nil {
		s.row = *found.begun
		s.advanceTo(min(found.resumeAt, s.statements.count))
		if s.lingering != nil && s.done < s.statements.count {
			return nil, s.stateLost()
		}
	}
	return s, nil
}

// settingsFor lists what the dialect needs to ready a transaction for the script's next step.
func (d *Deploy) settingsFor(s *script) []Statement {
	settings := slices.Concat(d.settings, s.settings)
	if s.lingering != nil {
		settings = append(settings, *s.lingering)
	}
	return settings
}

// transact runs a step in the open transaction, and commits the row with it.
func (d *Deploy) transact(ctx context.Context, db session.Session, s *script, next step) error {
	if at, err := s.sendStep(ctx, db, d.dialect.Enter(d.settingsFor(s)), next); err != nil {
		rejection := permanentRejection(ctx, err)
		if rejection == nil || at == ours {
			return s.interrupted(err)
		}
		if s.regroup(next, at, d.dialect.Remedy(rejection)) {
			return errRegrouped
		}
		return s.rejected(at, rejection, err)
	}
	if next.discard {
		if err := db.Rollback(ctx); err != nil {
			return err
		}
		if err := db.Begin(ctx); err != nil {
			return err
		}
	}
	return d.commitProgress(ctx, db, s, next.to)
}

// commitProgress commits the open transaction, with the record that so many statements are done.
func (d *Deploy) commitProgress(ctx context.Context, db session.Session, s *script, done int) error {
	finished, logs := done == s.statements.count, ""
	if !finished {
		logs = s.paused(done)
	}
	if err := d.commitRow(ctx, db, s, logs, finished); err != nil {
		// Deferred constraints are checked only now.
		if s.committing && permanentRejection(ctx, err) != nil {
			return &scriptFailure{script: s, where: "its commit", cause: err}
		}
		return s.interrupted(err)
	}
	if s.advanceTo(done); finished {
		d.finish(s)
	}
	return nil
}

func (d *Deploy) commitRow(ctx context.Context, db session.Session, s *script, logs string, finished bool) error {
	row := s.row
	if row.Logs, row.Finished = logs, finished; finished {
		row.Steps = 1
	}
	s.committing = false
	if err := d.dialect.WriteHistory(ctx, db, row); err != nil {
		return err
	}
	s.committing = true
	if err := db.Commit(ctx); err != nil {
		return err
	}
	s.row.New = false
	return nil
}

func (d *Deploy) finish(s *script) {
	s.advanceTo(s.statements.count)
	d.lingering = d.lingering || s.leavesState
	d.applied.add(s.Migration, d.mask)
	d.settings = withSettings(d.settings, s.lasting...)
	d.current, d.known = nil, d.known.after(s)
}
