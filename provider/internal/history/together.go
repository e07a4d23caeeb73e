package history

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// together is the one transaction in which the pending migrations of an OperationFormat run.
type together struct {
	*attempt
	format OperationFormat
	runs   []*operationRun
	// logRoom is how many more statements the log can take.
	logRoom int
	// foundDone is the label of an operation that would have made or renamed a table or a column, but was skipped.
	foundDone string
}

// runTogether starts in the open transaction, which has the lock.
func (a *attempt) runTogether(ctx context.Context, format OperationFormat, pending []Pending) error {
	t := &together{attempt: a, format: format, logRoom: a.applied.Ran.Room()}
	// The history has been read under the lock, so whatever an earlier attempt left unanswered did not commit.
	a.unanswered, a.known = nil, nil
	if err := a.db.Exec(ctx, slices.Concat(a.server.BeforeTransaction(a.settings), format.Settings())...); err != nil {
		return err
	}
	for i, next := range pending {
		if i > 0 && next.RecordID == a.commitBefore {
			return t.commit(ctx)
		}
		s, err := a.start(next)
		if err != nil {
			return err
		}
		a.announce(s, len(pending)-i)
		t.runs = append(t.runs, &operationRun{script: s})
		if err := t.runOperations(ctx, t.runs[i]); err != nil {
			// PostgreSQL lets no one use a new enum value until it is committed, so the earlier migrations must then go first.
			if rejection, rejected := errors.AsType[*session.Error](err); rejected && i > 0 && a.server.Workaround(rejection) == CommitFirst {
				a.commitBefore = next.RecordID
				return errRegrouped
			}
			return err
		}
		a.current = nil
	}
	if err := format.Verify(ctx, a.db, pending[len(pending)-1].Migration); err != nil {
		return err
	}
	return t.commit(ctx)
}

func (t *together) commit(ctx context.Context) error {
	var records []string
	var scripts []*script
	for _, run := range t.runs {
		scripts = append(scripts, run.script)
		records = append(records, t.ledger.Write(Entry{Pending: run.Pending, Note: Note{Stage: Finished}, Skipped: run.skipped})...)
	}
	if err := t.db.Exec(ctx, t.afterReset(records)...); err != nil {
		return scripts[len(scripts)-1].interrupted(err)
	}
	if err := t.db.Commit(ctx); permanentRejection(ctx, err) != nil {
		// The server checks deferred constraints only at the commit.
		return failure.New(failure.Permanent, codeFailed, "the pending migrations failed at their commit, and changed nothing: %s",
			t.mask.message(failure.From(err).Message))
	} else if err != nil {
		t.unanswered = scripts
		return err
	}
	for _, run := range t.runs {
		for i, done := range run.steps {
			t.logStep(run.script, done, run.times[i])
		}
		t.finish(run.script)
	}
	return nil
}
