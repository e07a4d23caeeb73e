package session

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// forkPatience is how long a pooler may take to find a second connection.
	forkPatience = 5 * time.Second
	// keepEvery is well within the three minutes for which the Data API keeps an idle transaction.
	keepEvery = 30 * time.Second
)

// Holder holds the migration lock in an idle transaction of a second session. Unlike a session's
// lock, that cannot leak through a pooler, and the Data API can do it.
type Holder struct {
	mu     sync.Mutex
	db     Session
	keep   func(context.Context, Session) error
	stop   chan struct{}
	keeper sync.WaitGroup
}

// Hold takes the lock with try, and calls keep now and then. It returns nil where no second session is to be had.
func Hold(ctx context.Context, db Session, try func(context.Context, Session) (bool, error), keep func(context.Context, Session) error, status func(string)) (*Holder, error) {
	second, err := fork(ctx, db)
	if second == nil {
		return nil, err
	}
	if err = BeginLocked(ctx, second, try, status); err == nil {
		err = keep(ctx, second)
	}
	if err != nil {
		second.Close(ctx)
		return nil, err
	}
	h := &Holder{db: second, keep: keep, stop: make(chan struct{})}
	h.keeper.Go(func() {
		for {
			select {
			case <-h.stop:
				return
			case <-time.After(keepEvery):
				h.Use(ctx, func(Session) {})
			}
		}
	})
	return h, nil
}

// Use lends out the session for a query.
func (h *Holder) Use(ctx context.Context, use func(Session)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	use(h.db)
	// A lost lock is no reason to abandon a statement.
	_ = h.keep(ctx, h.db)
}

// Release ends the transaction, calls unlock if it is not nil, and closes the session.
func (h *Holder) Release(ctx context.Context, unlock func(context.Context, Session)) {
	close(h.stop)
	h.keeper.Wait()
	if unlock != nil {
		// If this fails, closing the session ends the transaction.
		_ = h.db.Rollback(ctx)
		unlock(ctx, h.db)
	}
	h.db.Close(ctx)
}

// fork returns a session that can have a transaction open while db has one, or nil.
func fork(ctx context.Context, db Session) (Session, error) {
	forker, can := db.(Forker)
	if !can {
		return nil, nil
	}
	if err := db.Begin(ctx); err != nil {
		return nil, err
	}
	defer func() { _ = db.Rollback(ctx) }()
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
	if _, refused := errors.AsType[*Error](err); ctx.Err() != nil || !refused && patient.Err() == nil {
		return nil, err
	}
	return nil, nil
}
