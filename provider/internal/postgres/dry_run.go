package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// dryRunResult is a query's rows, or the error with which the server rejected it.
type dryRunResult struct {
	rows     session.Rows
	rejected *session.Error
	err      error
}

// denied reports a missing privilege, row-level security, or a transaction that is read-only.
func (r dryRunResult) denied() bool {
	return r.rejected != nil && (r.rejected.State == "42501" || r.rejected.State == "25006")
}

// dryRun runs setup and then each query in a savepoint, and rolls it all back. A query that the server rejects permanently
// stops neither the others nor the transaction. If none is rejected, it takes a single round trip.
func dryRun(ctx context.Context, db session.Session, setup, queries []string) ([]dryRunResult, error) {
	const undo, release = "ROLLBACK TO SAVEPOINT dbmigrate", "RELEASE SAVEPOINT dbmigrate"
	var outcomes []dryRunResult
	for start := "SAVEPOINT dbmigrate"; len(queries) > 0; start = undo {
		head := append([]string{start}, setup...)
		rest := queries[len(outcomes):]
		results, err := db.Query(ctx, slices.Concat(head, rest, []string{undo, release})...)
		rejected, _ := errors.AsType[*session.Error](err)
		ofQuery := rejected != nil && len(head) <= rejected.Index && rejected.Index < len(head)+len(rest)
		if denial := (dryRunResult{rejected: rejected, err: err}); denial.denied() && 0 < rejected.Index && rejected.Index < len(head) {
			// No query can do without the setup.
			return append(outcomes, slices.Repeat([]dryRunResult{denial}, len(rest))...), db.Exec(ctx, undo, release)
		}
		if err != nil && (!ofQuery || failure.From(err).Kind != failure.Permanent) {
			return nil, err
		}
		for _, rows := range results[len(head):min(len(results), len(head)+len(rest))] {
			outcomes = append(outcomes, dryRunResult{rows: rows})
		}
		if err == nil {
			break
		}
		outcomes = append(outcomes, dryRunResult{rejected: rejected, err: err})
	}
	return outcomes, nil
}
