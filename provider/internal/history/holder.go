package history

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// holdLock holds the lock on a second session. Where none is to be had, the unfinished row keeps
// other deploys out instead.
func (d *Deploy) holdLock(ctx context.Context, db session.Session) (release func(), held bool, err error) {
	if _, can := db.(session.Forker); !can || d.single {
		return func() {}, false, nil
	}
	holder, err := session.Hold(ctx, db, d.dialect.LockHistory, d.dialect.KeepLock, d.options.Status)
	if holder != nil {
		return func() { holder.Release(ctx, d.dialect.UnlockHistory) }, true, nil
	}
	if d.single = err == nil; d.single {
		d.note("No second connection was to be had, so migrations that take several transactions ran without the migration lock. Another deploy at the same time may have failed.")
	}
	return func() {}, false, err
}
