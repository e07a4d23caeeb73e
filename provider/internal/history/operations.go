package history

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// OperationFormat is a format whose migrations are made of operations with checks, and whose tool runs all that is pending in one
// transaction. It has no failed or half-run migration, and its rule for transactions is not asked.
type OperationFormat interface {
	Format
	// Operations returns those of a migration that has been split without an error.
	Operations(m Migration) []Operation
	// Settings are the statements with which the transaction starts.
	Settings() []string
	// Verify is called before the commit, with the last migration that is pending. An error undoes them all.
	Verify(ctx context.Context, db session.Session, last Migration) error
}

// Operation is a part of a script. It is skipped if it has postchecks and they already hold.
type Operation struct {
	Label string
	// LastLine is the line of the script on which it ends. It starts after the one before it.
	LastLine              int
	Prechecks, Postchecks []Check
	// NamesStorage says that it makes or renames a table or a column, and Destructive that it may discard data.
	NamesStorage, Destructive bool
}

// Check is a query whose first value must be true.
type Check struct{ Description, SQL string }

// operationRun is one script's part of the transaction.
type operationRun struct {
	*script
	// skipped has the places of the operations that had nothing to do, and steps the statements of the others.
	skipped []int
	steps   []step
	times   []*stepTimes
}

// runOperations runs a script's operations in the open transaction.
func (t *together) runOperations(ctx context.Context, run *operationRun) error {
	var next step
	for i, operation := range t.format.Operations(run.Migration) {
		for next.from = next.to; next.to < run.statements.count && run.statements.at(next.to).Line <= operation.LastLine; {
			next.to++
		}
		unmet, err := t.firstUnmet(ctx, operation.Postchecks)
		if err != nil {
			return t.explain(ctx, run, operation, "", err)
		}
		if unmet == nil && len(operation.Postchecks) > 0 {
			if run.skipped = append(run.skipped, i); operation.NamesStorage {
				t.foundDone = operation.Label
			}
			continue
		}
		if err := t.runOperation(ctx, run, operation, next); err != nil {
			return err
		}
	}
	return nil
}

func (t *together) runOperation(ctx context.Context, run *operationRun, operation Operation, statements step) error {
	if operation.Destructive && t.foundDone != "" && t.options.Guard && !t.options.AcceptDataLoss {
		// The review took that table or column to be new, and so counted nothing in it.
		return failure.New(failure.Forbidden, "", "migration %s may lose data that was not counted, so nothing was changed",
			run.Name).WithDetail("It would run: %s\nThe database already had the result of: %s", operation.Label, t.foundDone).
			WithHint("To deploy anyway:  %s", input.AcceptDataLoss.Is(true))
	}
	if err := t.require(ctx, run, operation, "precheck", operation.Prechecks); err != nil {
		return err
	}
	times := newStepTimes(run.script, statements, t.logRoom)
	run.steps, run.times, t.logRoom = append(run.steps, statements), append(run.times, times), t.logRoom-len(times.statements)
	if at, err := t.sendRechecked(session.WithStopwatch(ctx, times.lap), run.script, nil, statements, nil); at != notInScript {
		return t.explain(ctx, run, operation, t.mask.quote(run.statements.at(at).SQL), err)
	} else if err != nil {
		return run.interrupted(err)
	}
	return t.require(ctx, run, operation, "postcheck", operation.Postchecks)
}

func (t *together) require(ctx context.Context, run *operationRun, operation Operation, kind string, checks []Check) error {
	unmet, err := t.firstUnmet(ctx, checks)
	if err != nil {
		return t.explain(ctx, run, operation, "", err)
	} else if unmet == nil {
		return nil
	}
	return t.failed(run, operation, "its "+kind+" does not hold: "+t.mask.message(unmet.Description), nil)
}

// firstUnmet sends one check at a time, since a later one may fail with an error unless those before it hold.
func (t *together) firstUnmet(ctx context.Context, checks []Check) (*Check, error) {
	for _, check := range checks {
		results, err := t.db.Query(ctx, check.SQL)
		if err != nil {
			return nil, err
		}
		rows := results[0]
		if len(rows) == 0 || len(rows[0]) == 0 || slices.Contains([]string{"", "f", "false", "0"}, strings.ToLower(rows[0][0])) {
			return &check, nil
		}
	}
	return nil, nil
}

// explain words the server's rejection of a statement or a check, and names the migration in any other error.
func (t *together) explain(ctx context.Context, run *operationRun, operation Operation, quoted string, err error) error {
	if permanentRejection(ctx, err) == nil {
		return run.interrupted(err)
	}
	return t.failed(run, operation, t.mask.message(failure.From(err).Message)+quoted, err)
}

func (t *together) failed(run *operationRun, operation Operation, why string, cause error) error {
	problem := failure.New(failure.Permanent, codeFailed, "migration %s failed at the operation '%s': %s\n%s",
		run.Name, t.mask.message(operation.Label), why, "The pending migrations run in one transaction, which was rolled back.")
	problem.Cause = cause
	return problem.WithHint("Fix the migration or the data, and deploy again.")
}
