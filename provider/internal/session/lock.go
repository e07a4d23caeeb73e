package session

import (
	"context"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

const (
	lockPoll = 100 * time.Millisecond
	// lockPolls make ten seconds, after which Prisma too gives P1002.
	lockPolls = 100
)

// BeginLocked opens a transaction in which try got the migration lock. It polls between transactions,
// because a session blocked on the lock would deadlock with the holder's concurrent index build.
func BeginLocked(ctx context.Context, db Session, try func(context.Context, Session) (bool, error), status func(string)) error {
	return AwaitLock(ctx, status, func() (bool, error) {
		if err := db.Begin(ctx); err != nil {
			return false, err
		}
		locked, err := try(ctx, db)
		if !locked {
			// If this fails, so does the next Begin.
			_ = db.Rollback(ctx)
		}
		return locked, err
	})
}

// AwaitLock calls try until it has got a migration lock.
func AwaitLock(ctx context.Context, status func(string), try func() (bool, error)) error {
	for poll := range lockPolls {
		if locked, err := try(); locked || err != nil {
			return err
		}
		if poll == 0 {
			status("waiting for another migration to finish")
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(lockPoll):
		}
	}
	return LockBusy()
}

// LockBusy is the failure of one who did not get the migration lock.
func LockBusy() error {
	busy := failure.New(failure.Transient, failure.CodeTimedOut, "another migration holds the database's migration lock")
	busy.Waiting = true
	return busy
}
