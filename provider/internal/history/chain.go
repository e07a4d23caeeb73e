package history

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// A chain is several scripts that are sent in one call, each in a transaction of its own, so that a distant database costs one
// round trip for them all. Between two of them the server itself checks what the runner otherwise would: that we have the lock
// again, and that the history is as the last script left it. A statement that fails ends the call, and the rest is not run.

// chainAfter returns the first script with those that may follow it in one call. pending starts with the first one's.
func (a *attempt) chainAfter(first *script, pending []Pending) []*script {
	chain := []*script{first}
	if a.database.Relock == nil || !a.db.Traits().Pipelines || !a.mayChain(first) {
		return chain
	}
	size, statements := len(first.Script), first.statements.count
	for _, next := range pending[1:] {
		if last := chain[len(chain)-1]; last.changesSession() || a.mayEditHistory(last) {
			break
		}
		if size += len(next.Script); size > batchBytes {
			break
		}
		s, err := a.parse(next.Migration, func(Statement) {})
		if err != nil {
			// The script is refused when its turn comes.
			break
		}
		s.Pending, s.started = next, time.Now()
		if statements += s.statements.count + 1; statements > batchStatements || !a.mayChain(s) {
			break
		}
		chain = append(chain, s)
	}
	return chain
}

// mayChain reports whether a script is one transaction that needs no answer from the server before its end.
func (a *attempt) mayChain(s *script) bool {
	if s.Callback || s.Begun != nil || len(s.Script) > batchBytes || !s.isOneTransaction() || len(a.rechecks(s, s.nextStep())) > 0 {
		return false
	}
	for index := range s.statements.count {
		if s.statements.at(index).Copy != nil {
			return false
		}
	}
	return true
}

// changesSession reports whether the script leaves something that the next one's transaction must be set up for.
func (s *script) changesSession() bool {
	for _, statement := range s.statements.skippingOrdinary(0, s.statements.count) {
		if statement.Scope == ForDeploy || statement.LeavesState {
			return true
		}
	}
	return false
}

// link is one script's part of a chain's call. Its statements start at first, after the checks. The next link starts with its COMMIT.
type link struct {
	*script
	start, first int
	record       []string
	times        *stepTimes
}

// runChain starts in the open transaction, which has the lock. left is the number of pending migrations.
func (a *attempt) runChain(ctx context.Context, chain []*script, left int) error {
	var call batch
	links, room := make([]link, len(chain)), a.applied.Ran.Room()
	for i, s := range chain {
		l := link{script: s, start: len(call.sql), record: a.recordSQL(s, s.progressNote(s.statements.count))}
		if i > 0 {
			call.add(notInScript, a.database.Relock(a.table, chain[i-1].Revision)...)
		}
		l.first, l.times = len(call.sql), newStepTimes(s, s.nextStep(), room)
		call.add(notInScript, a.server.BeforeTransaction(a.settingsFor(s))...)
		for index := range s.statements.count {
			if sql := s.statements.at(index).SQL; sql != "" {
				call.add(index, sql)
			}
		}
		if call.add(notInScript, l.record...); i < len(chain)-1 {
			call.add(notInScript, "COMMIT")
		}
		links[i], room = l, room-len(l.times.statements)
	}

	// The answers come in order, so their number says which scripts have committed.
	answers, at := 0, 0
	err := a.db.Exec(session.WithStopwatch(ctx, func(statement string, took time.Duration) {
		links[at].times.lap(statement, took)
		if answers++; at+1 < len(links) && answers == links[at+1].start {
			a.logStep(links[at].script, links[at].nextStep(), links[at].times)
			a.finish(links[at].script)
			at++
			a.current = links[at].script
			a.announce(a.current, left-at)
		}
	}), call.sql...)

	l := links[at]
	rejection, rejected := errors.AsType[*session.Error](err)
	switch {
	case err == nil:
		return a.commitStep(ctx, l.script, l.nextStep(), l.record, l.times)
	case !rejected || failure.From(err).Asleep:
		// The server may have gone on after its last answer.
		a.unanswered = slices.Clone(chain[at:])
		return l.interrupted(err)
	case rejection.Index < l.first && permanentRejection(ctx, err) != nil:
		// Another deploy got in between.
		a.known = nil
		return errRegrouped
	case at+1 < len(links) && rejection.Index == links[at+1].start-1:
		return l.commitFailure(ctx, err)
	}
	return a.stepFailure(ctx, l.script, l.nextStep(), call.indexes[rejection.Index], err)
}

// settleChain takes note of the scripts that a lost connection's chain has committed.
func (a *attempt) settleChain(state State) {
	if len(a.unanswered) == 0 {
		return
	}
	applied := map[string]bool{}
	for _, record := range state.Records {
		applied[record.ID] = applied[record.ID] || record.Outcome == Applied
	}
	for len(a.unanswered) > 0 && applied[a.unanswered[0].RecordID] {
		a.finish(a.unanswered[0])
	}
}
