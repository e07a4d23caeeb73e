package history

import (
	"context"
	"errors"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// holdLock holds the lock on a second session. Where none is to be had, the unfinished row keeps
// other deploys out instead.
func (d *Deploy) holdLock(ctx context.Context, db session.Session) (release func(), held bool, err error) {
	if db.Traits().Fork == nil || d.single {
		return func() {}, d.excluding, nil
	}
	holder, err := session.Hold(ctx, db, d.dialect.LockHistory, d.dialect.KeepLock, d.options.Status)
	if holder != nil {
		return func() { holder.Release(ctx, d.dialect.UnlockHistory) }, true, nil
	}
	if d.single = err == nil; d.single {
		d.note("No second connection was to be had, so migrations that take several transactions ran without the migration lock. " +
			"Another deploy at the same time may have failed.")
	}
	return func() {}, false, err
}

// exclude takes the lock of a session that has one of its own, for as long as the caller works.
func (d *Deploy) exclude(ctx context.Context, db session.Session) (release func(), err error) {
	d.excluding = false
	tryLock := db.Traits().TryLockFile
	if tryLock == nil {
		return func() {}, nil
	}
	err = session.AwaitLock(ctx, d.options.Status, func() (locked bool, err error) {
		release, locked, err = tryLock()
		return locked, err
	})
	if d.excluding = err == nil; d.excluding {
		return release, nil
	}
	if errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return func() {}, err
}
