package history

import (
	"context"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// stepTimes are the first statements of a step that is under way, each with its time once it has run.
type stepTimes struct {
	statements []string
	took       []time.Duration
}

// timeStep returns a context in which the step's statements are timed, as many as the log has room for.
func (a *attempt) timeStep(ctx context.Context, s *script, next step) (context.Context, *stepTimes) {
	times := &stepTimes{}
	for index := next.from; index < next.to && len(times.statements) < a.applied.Ran.Room(); index++ {
		// The script's own BEGIN and COMMIT have no SQL, and are not sent.
		if sql := s.statements.at(index).SQL; sql != "" {
			times.statements = append(times.statements, sql)
		}
	}
	if len(times.statements) == 0 {
		return ctx, times
	}
	return session.WithStopwatch(ctx, func(statement string, took time.Duration) {
		// Statements of ours are sent in the same calls.
		if done := len(times.took); done < len(times.statements) && times.statements[done] == statement {
			times.took = append(times.took, took)
		}
	}), times
}

// logStep is called once a step has committed.
func (a *attempt) logStep(s *script, done step, times *stepTimes) {
	for i, took := range times.took {
		a.logStatement(s, times.statements[i], took)
	}
	rest := done.to - done.from - len(times.took)
	for _, statement := range s.statements.skippingOrdinary(done.from, done.to) {
		if statement.SQL == "" {
			rest--
		}
	}
	if a.applied.Ran.Room() == 0 {
		a.applied.Ran.More += rest
	}
}

// logStatement masks a statement before it is cut short, since a part of a password would not be recognised.
func (a *attempt) logStatement(s *script, sql string, took time.Duration) {
	if a.applied.Ran.Room() > 0 {
		sql = program.Clipped(a.mask.sql(sql), program.MaxLoggedBytes)
	}
	a.applied.Ran.Add(s.Name, sql, took)
}
