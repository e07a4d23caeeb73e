package socket

import (
	"context"
	"errors"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const (
	// looks is how often a statement is looked at within the patience.
	looks        = 5
	shortestLook = 10 * time.Millisecond
	// interrupted is the number of the error that KILL QUERY causes.
	interrupted = 1317
)

var _ mysql.Impatient = (*Session)(nil)

// ExecImpatiently has a second connection watch a statement that takes a while, and interrupt it if
// it queues. Any user may do that to their own. Without that connection, the server's limit applies.
func (s *Session) ExecImpatiently(ctx context.Context, patience time.Duration, statement string) error {
	running, ended := context.WithCancel(ctx)
	label, killed := s.label, make(chan bool)
	go func() { killed <- s.watch(running, label, patience) }()
	err := s.Exec(ctx, statement)
	ended()
	// The watch must be over before the next statement, which a late KILL would hit.
	gaveUp := <-killed
	if rejection, rejected := errors.AsType[*session.Error](err); gaveUp && rejected && rejection.Number == interrupted {
		return mysql.Classify(&session.Error{State: "HY000", Number: mysql.LockWaitTimeout, Message: "Lock wait timeout exceeded"})
	}
	return err
}

// watch reports whether it interrupted the statement of the connection that holds the label.
func (s *Session) watch(running context.Context, label string, patience time.Duration) bool {
	every := max(patience/looks, shortestLook)
	for free, pause := time.Now(), every; ; {
		select {
		case <-running.Done():
			return false
		case <-time.After(pause):
		}
		if s.watcher == nil {
			watcher, err := s.database.login(running, "", s.database.config.DialFunc)
			if err != nil {
				return false
			}
			s.watcher = watcher
		}
		queued, killed, err := s.watcher.look(running, label, time.Since(free) >= patience)
		switch {
		case err != nil:
			s.watcher.Close(running)
			s.watcher = nil
			return killed
		case killed:
			return true
		case !queued:
			free = time.Now()
		}
		pause = min(every, patience-time.Since(free))
	}
}

// look finds out whether the label's holder is queueing, and if it is overdue, interrupts it.
func (s *Session) look(ctx context.Context, label string, overdue bool) (queued, killed bool, err error) {
	// The driver hangs up when a context ends, and the connection is wanted for the next statement.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	found, err := s.Query(ctx,
		"SELECT ID FROM information_schema.PROCESSLIST WHERE STATE LIKE 'Waiting for % metadata lock' AND ID = IS_USED_LOCK('"+label+"')")
	if queued = err == nil && len(found[0]) > 0; !queued || !overdue {
		return queued, false, err
	}
	return true, true, s.Exec(ctx, "KILL QUERY "+found[0][0][0])
}
