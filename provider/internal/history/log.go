package history

import (
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// stepTimes are the first statements of a step that is under way, each with its time once it has run.
type stepTimes struct {
	statements []string
	took       []time.Duration
}

// newStepTimes takes as many of the step's statements as the log has room for.
func newStepTimes(s *script, next step, room int) *stepTimes {
	times := &stepTimes{}
	for index := next.from; index < next.to && len(times.statements) < room; index++ {
		// The script's own BEGIN and COMMIT have no SQL, and are not sent.
		if sql := s.statements.at(index).SQL; sql != "" {
			times.statements = append(times.statements, sql)
		}
	}
	return times
}

// lap passes over our own statements, which are sent in the same calls.
func (t *stepTimes) lap(statement string, took time.Duration) {
	if done := len(t.took); done < len(t.statements) && t.statements[done] == statement {
		t.took = append(t.took, took)
	}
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
