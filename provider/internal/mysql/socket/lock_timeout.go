package socket

import (
	"context"
	"errors"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const (
	// polls is how often a statement is checked within the timeout.
	polls        = 5
	shortestPoll = 10 * time.Millisecond
	// interrupted is the number of the error that KILL QUERY causes.
	interrupted = 1317
)

// execWithLockTimeout has a second connection watch a slow statement, and interrupt it if it waits too long for a lock.
// Any user may KILL their own statements. If there is no second connection to be had, the server's own limit applies.
func (s *Session) execWithLockTimeout(ctx context.Context, timeout time.Duration, statement string) error {
	running, ended := context.WithCancel(ctx)
	label, killed := s.label, make(chan bool)
	go func() { killed <- s.watch(running, label, timeout) }()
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
func (s *Session) watch(running context.Context, label string, timeout time.Duration) bool {
	every := max(timeout/polls, shortestPoll)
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
		queued, killed, err := s.watcher.poll(running, label, time.Since(free) >= timeout)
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
		pause = min(every, timeout-time.Since(free))
	}
}

// poll finds out whether the connection that holds the label is waiting for a lock, and interrupts it if it is overdue.
func (s *Session) poll(ctx context.Context, label string, overdue bool) (queued, killed bool, err error) {
	// The driver hangs up when a context ends, and the connection is wanted for the next statement.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	id, err := session.SelectValue(ctx, s,
		"SELECT ID FROM information_schema.PROCESSLIST WHERE STATE LIKE 'Waiting for % metadata lock' AND ID = IS_USED_LOCK('"+label+"')")
	if queued = err == nil && id != ""; !queued || !overdue {
		return queued, false, err
	}
	return true, true, s.Exec(ctx, "KILL QUERY "+id)
}
