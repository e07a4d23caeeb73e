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
	// patience is how many polls may pass without a sign of the statement.
	patience = 10
)

// errUntold is the cause of a statement's failure that came after its call had ended.
var errUntold = errors.New("failed after its call")

// send sends a statement once, and sees it to its end even if the call ends first.
func (s *Session) send(ctx context.Context, sql string) (session.Rows, error) {
	rows, err := s.call(ctx, s.transaction, sql)
	if errors.Is(err, errTimedOut) {
		err = s.await(ctx, sql)
	}
	_, rejected := errors.AsType[*session.Error](err)
	s.unsettled = err != nil && !rejected
	return rows, err
}

// await watches from another connection. A statement has succeeded only if it was seen on the
// server, and its transaction then takes another.
func (s *Session) await(ctx context.Context, sql string) error {
	seen := false
	for delay, doubts := firstPoll, 0; doubts < patience; delay = min(2*delay, lastPoll) {
		found, err := s.call(ctx, "", s.pooled.activity(s.label))
		var phase string
		if len(found) > 0 {
			phase = found[0][0]
			seen = seen || found[0][1] != "" && strings.HasPrefix(strings.TrimSpace(sql), strings.TrimSpace(found[0][1]))
		}
		switch {
		case err != nil:
		case s.transaction == "" && phase != running:
			return unknownOutcome()
		case phase != running && phase != resting:
			return &failure.Error{
				Kind: failure.Transient, Cause: errUntold,
				Message: "A statement outlived its Data API call and then failed, which undid it",
				Hint:    advice.Plain("The cause is in the cluster's log. A further attempt reports it."),
			}
		case seen && s.transaction != "":
			// While the statement runs this is refused or queued, but keeps the transaction from expiring.
			_, err = s.call(ctx, s.transaction, ping)
			if phase == resting && err == nil || errors.Is(err, errNoTransaction) {
				return err
			}
		}
		if doubts++; phase == running {
			doubts = 0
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

// diagnose runs a statement that failed untold in an earlier attempt, and this time keeps its
// error. Doing so for every statement would cost each a second call and a subtransaction.
func (s *Session) diagnose(ctx context.Context, sql string) error {
	if _, err := s.fit(ctx, s.pooled.catch(sql)); err != nil {
		return err
	}
	caught, err := s.call(ctx, s.transaction, s.pooled.caught())
	if err != nil {
		return err
	}
	if rejection := s.flavor.rejection(caught[0][0]); rejection != nil {
		return rejection
	}
	return nil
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
