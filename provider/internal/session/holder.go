package session

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

const (
	// forkPatience is how long a pooler may take to find a second connection.
	forkPatience = 5 * time.Second
	// keepEvery is how soon a lost lock is noticed. The Data API would end a transaction that was idle for three minutes.
	keepEvery = time.Second
)

// Holder holds the migration lock in an idle transaction of a second session. Unlike a session's
// lock, that cannot leak through a pooler, and the Data API can do it.
type Holder struct {
	mu     sync.Mutex
	db     Session
	keep   func(context.Context, Session) error
	stop   chan struct{}
	keeper sync.WaitGroup
	// held ends when keep fails, since the lock has then gone with its transaction.
	held context.Context
	lose context.CancelFunc
}

// Hold takes the lock with try, and calls keep now and then. It returns nil where no second session is to be had.
func Hold(
	ctx context.Context, db Session, try func(context.Context, Session) (bool, error), keep func(context.Context, Session) error,
	status func(string),
) (*Holder, error) {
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
	h.held, h.lose = context.WithCancel(context.WithoutCancel(ctx))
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
	if h.keep(ctx, h.db) != nil && ctx.Err() == nil {
		h.lose()
	}
}

// While does work if the lock is still held, and cancels it when the lock is lost.
func (h *Holder) While(ctx context.Context, work func(context.Context) error) error {
	if h.Use(ctx, func(Session) {}); h.held.Err() != nil {
		return lockLost()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.held, cancel)()
	if err := work(ctx); err == nil || h.held.Err() == nil {
		return err
	}
	return lockLost()
}

func lockLost() error {
	return failure.New(failure.Transient, failure.CodeClosed, "Lost the connection that held the migration lock, so the migration stopped")
}

// Release ends the transaction, calls unlock if it is not nil, and closes the session.
func (h *Holder) Release(ctx context.Context, unlock func(context.Context, Session)) {
	close(h.stop)
	h.keeper.Wait()
	h.lose()
	if unlock != nil {
		// If this fails, closing the session ends the transaction.
		_ = h.db.Rollback(ctx)
		unlock(ctx, h.db)
	}
	h.db.Close(ctx)
}

// fork returns a session that can have a transaction open while db has one, or nil.
func fork(ctx context.Context, db Session) (Session, error) {
	open := db.Traits().Fork
	if open == nil {
		return nil, nil
	}
	if err := db.Begin(ctx); err != nil {
		return nil, err
	}
	defer func() { _ = db.Rollback(ctx) }()
	patient, cancel := context.WithTimeout(ctx, forkPatience)
	defer cancel()
	second, err := open(patient)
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
