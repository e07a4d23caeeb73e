package dataapi

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const (
	firstPoll, lastPoll = 50 * time.Millisecond, time.Second
	// maxIdlePolls is how many polls may pass without a sign of the statement.
	maxIdlePolls = 10
)

// errFailedLate is the cause of a statement's failure that came after its call had ended.
var errFailedLate = errors.New("failed after its call")

// send sends a statement once, and waits for its end even if the call times out first.
func (s *Session) send(ctx context.Context, sql string) (session.Rows, error) {
	rows, err := s.call(ctx, s.transaction, sql)
	if errors.Is(err, errTimedOut) {
		err = s.await(ctx, sql)
	}
	_, rejected := errors.AsType[*session.Error](err)
	s.mayBeRunning = err != nil && !rejected
	return rows, err
}

// backendActivity is a row of pooledSQL's activity.
type backendActivity struct{ State, Query string }

// await watches a statement from another connection. The statement has succeeded only if it was seen on the server,
// and its transaction then accepts another.
func (s *Session) await(ctx context.Context, sql string) error {
	seen := false
	for delay, idlePolls := firstPoll, 0; idlePolls < maxIdlePolls; delay = min(2*delay, lastPoll) {
		found, err := selectRows[backendActivity](ctx, s.caller, "", s.sql.activity(s.label))
		var state string
		if len(found) > 0 {
			state = found[0].State
			seen = seen || found[0].Query != "" && strings.HasPrefix(strings.TrimSpace(sql), strings.TrimSpace(found[0].Query))
		}
		switch {
		case err != nil:
		case s.transaction == "" && state != active:
			return unknownOutcome()
		case state != active && state != idleInTransaction:
			return &failure.Error{
				Kind: failure.Transient, Cause: errFailedLate,
				Message: "A statement outlived its Data API call and then failed, which undid it",
				Hint:    advice.Plain("The cause is in the cluster's log. A further attempt reports it."),
			}
		case seen && s.transaction != "":
			// While the statement runs this is refused or queued, but keeps the transaction from expiring.
			_, err = s.call(ctx, s.transaction, ping)
			if state == idleInTransaction && err == nil || errors.Is(err, errNoTransaction) {
				return err
			}
		}
		if idlePolls++; state == active {
			idlePolls = 0
		}
		if !sleep(ctx, delay) {
			return s.classify(ctx.Err())
		}
	}
	return unknownOutcome()
}

func unknownOutcome() error {
	return failure.New(failure.Transient, failure.CodeTimedOut, "A Data API call timed out, and what became of its statement is not known")
}

// rerunForError runs a statement that failed late in an earlier attempt, and this time stores its error.
// Doing so for every statement would cost each a second call and a subtransaction.
func (s *Session) rerunForError(ctx context.Context, sql string) error {
	if _, err := s.sendAnyLength(ctx, s.sql.catchError(sql)); err != nil {
		return err
	}
	caught, err := selectRows[struct{ State, Message string }](ctx, s.caller, s.transaction, s.sql.readError())
	if err != nil || caught[0].State == "" {
		return err
	}
	return s.sql.classifyError(&session.Error{State: caught[0].State, Message: caught[0].Message})
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(delay):
		return true
	}
}
