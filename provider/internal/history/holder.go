package history

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const (
	// forkPatience is how long a pooler may take to find a second connection.
	forkPatience = 5 * time.Second
	// keepEvery is well within the three minutes for which the Data API keeps an idle transaction.
	keepEvery = 30 * time.Second
)

// holdLock holds the lock in an idle transaction of a second session. Unlike a session's lock, that
// cannot leak through a pooler, and the Data API can do it. Where no second session is to be had,
// the unfinished row keeps other deploys out instead.
func (d *Deploy) holdLock(ctx context.Context, db session.Session) (release func(), held bool, err error) {
	holder, err := d.fork(ctx, db)
	if holder == nil {
		return func() {}, false, err
	}
	if err = session.BeginLocked(ctx, holder, d.dialect.LockHistory, d.options.Status); err == nil {
		err = d.dialect.KeepLock(ctx, holder)
	}
	if err != nil {
		holder.Close(ctx)
		return nil, false, err
	}
	stop := make(chan struct{})
	var keeper sync.WaitGroup
	keeper.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(keepEvery):
				// A lost lock is no reason to abandon a statement.
				_ = d.dialect.KeepLock(ctx, holder)
			}
		}
	})
	return func() {
		close(stop)
		keeper.Wait()
		rollback(ctx, holder)
		d.dialect.UnlockHistory(ctx, holder)
		holder.Close(ctx)
	}, true, nil
}

// fork returns a session that can have a transaction open while db has one, or nil.
func (d *Deploy) fork(ctx context.Context, db session.Session) (session.Session, error) {
	forker, can := db.(session.Forker)
	if !can || d.single {
		return nil, nil
	}
	if err := db.Begin(ctx); err != nil {
		return nil, err
	}
	defer rollback(ctx, db)
	patient, cancel := context.WithTimeout(ctx, forkPatience)
	defer cancel()
	second, err := forker.Fork(patient)
	if err == nil {
		if err = second.Begin(patient); err == nil {
			err = second.Rollback(patient)
		}
		if err == nil {
			return second, nil
		}
		second.Close(ctx)
	}
	if _, refused := errors.AsType[*session.Error](err); ctx.Err() != nil || !refused && patient.Err() == nil {
		return nil, err
	}
	d.single = true
	d.note("No second connection was to be had, so migrations that take several transactions ran without the migration lock. Another deploy at the same time may have failed.")
	return nil, nil
}
