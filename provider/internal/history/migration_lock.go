package history

import (
	"context"
	"errors"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

func (a *attempt) tryLock(ctx context.Context, db session.Session) (bool, error) {
	return a.server.TryLock(ctx, db, a.table.Lock)
}

func (a *attempt) unlock(ctx context.Context, db session.Session) {
	a.server.Unlock(ctx, db, a.table.Lock)
}

// underLock calls work in a transaction that holds the migration lock, and rolls back what work does not commit.
func (a *attempt) underLock(ctx context.Context, work func() error) error {
	if err := session.BeginLocked(ctx, a.db, a.tryLock, a.options.Status); err != nil {
		return err
	}
	defer a.unlock(ctx, a.db)
	defer a.rollback(ctx)
	return work()
}

// holdLock holds the migration lock on a second session. It returns nil where there is none to be had.
// The script's unfinished record then keeps other deploys out.
func (a *attempt) holdLock(ctx context.Context) (*session.Holder, error) {
	if a.db.Traits().Fork == nil || a.oneConnection {
		return nil, nil
	}
	holder, err := session.Hold(ctx, a.db, a.tryLock, a.server.KeepLock, a.options.Status)
	if a.oneConnection = holder == nil && err == nil; a.oneConnection {
		a.warn(advice.Plain("No second connection was to be had, so migrations that take several transactions ran without the migration lock. " +
			"Another deploy at the same time may have failed."))
	}
	return holder, err
}

func (a *attempt) releaseHolder(ctx context.Context, holder *session.Holder) {
	if holder != nil {
		holder.Release(ctx, a.unlock)
	}
}

// whileLocked does work that must not go on if the holder loses the lock. holder may be nil.
func whileLocked(ctx context.Context, holder *session.Holder, work func(context.Context) error) error {
	if holder == nil {
		return work(ctx)
	}
	return holder.While(ctx, work)
}

// withLockFile calls work while it holds the session's lock file, if the session has one and can make it.
func (a *attempt) withLockFile(ctx context.Context, work func() error) error {
	tryLock := a.db.Traits().TryLockFile
	if tryLock == nil {
		return work()
	}
	var release func()
	err := session.AwaitLock(ctx, a.options.Status, func() (locked bool, err error) {
		release, locked, err = tryLock()
		return locked, err
	})
	if a.hasLockFile = err == nil; a.hasLockFile {
		defer release()
	} else if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return work()
}
