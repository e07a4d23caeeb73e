package history

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// errRegrouped says that a step was rolled back, and is to be tried in other transactions.
var errRegrouped = errors.New("regrouped")

// advance does the next thing that the history calls for. The lock is taken and the history read
// afresh each time, since only a lock that ends with its transaction is safe through a pooler.
func (d *Deploy) advance(ctx context.Context, db session.Session) (done bool, err error) {
	var s *script
	stepwise := false
	err = d.locked(ctx, db, func(state State) error {
		found := d.review(state)
		if found.refusal != nil {
			return found.refusal
		}
		if !found.Exists || len(found.baseline) > 0 {
			return d.initialize(ctx, db, found)
		}
		if done = len(found.pending) == 0; done {
			return nil
		}
		if s, err = d.take(found); err != nil {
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
		return false, failed.explain(d.locked(ctx, db, func(State) error { return d.commitRow(ctx, db, s, failed.logs(), false) }))
	}
	return done, err
}

// locked calls work in a transaction that holds the lock, and rolls back what it does not commit.
func (d *Deploy) locked(ctx context.Context, db session.Session, work func(State) error) error {
	if err := session.BeginLocked(ctx, db, d.dialect.LockHistory, d.options.Status); err != nil {
		return err
	}
	defer d.dialect.UnlockHistory(ctx, db)
	defer rollback(ctx, db)
	state, err := d.read(ctx, db)
	if err != nil {
		return err
	}
	return work(state)
}

// review surveys a history, and learns from it the fate of a commit whose answer was lost.
func (d *Deploy) review(state State) survey {
	if s := d.current; s != nil && s.committing &&
		slices.ContainsFunc(state.Rows, func(row Row) bool { return row.ID == s.row.ID && row.Finished }) {
		d.finish(s)
	}
	found := d.survey(state)
	d.findings = found.warnings
	return found
}

func (d *Deploy) initialize(ctx context.Context, db session.Session, found survey) error {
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
func (d *Deploy) take(found survey) (s *script, err error) {
	m := found.pending[0]
	if s = d.current; s == nil || s.Name != m.Name {
		if s, err = d.parse(m); err != nil {
			return nil, err
		}
		d.current = s
	}
	s.row, s.done = found.newRow(m), 0
	if found.begun != nil {
		s.row, s.done = *found.begun, min(found.resumeAt, len(s.statements))
		if at := s.lingersAt(); at >= 0 && s.done < len(s.statements) {
			return nil, s.stateLost(at)
		}
	}
	return s, nil
}

// transact runs a step in the open transaction, and commits the row with it.
func (d *Deploy) transact(ctx context.Context, db session.Session, s *script, next step) error {
	batch := d.dialect.Enter(slices.Concat(d.settings, s.settings(ForScript)))
	head := len(batch)
	var places []int
	for i := next.from; i < next.to; i++ {
		if sql := s.statements[i].SQL; sql != "" {
			batch, places = append(batch, sql), append(places, i)
		}
	}
	if err := db.Exec(ctx, batch...); err != nil {
		rejection := permanentRejection(ctx, err)
		if rejection == nil || rejection.Index < head {
			return s.interrupted(err)
		}
		at := places[rejection.Index-head]
		if s.regroup(next, at, d.dialect.Remedy(rejection)) {
			return errRegrouped
		}
		return &scriptFailure{script: s, where: s.locate(at, rejection.Position), statement: s.statements[at].SQL, cause: err}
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
	finished, logs := done == len(s.statements), ""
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
	if s.done = done; finished {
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
	s.done = len(s.statements)
	d.lingering = d.lingering || s.lingersAt() >= 0
	d.applied.add(s.Migration)
	d.settings = append(d.settings, s.settings(ForDeploy)...)
	d.current = nil
}
