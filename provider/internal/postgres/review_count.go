package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const (
	beginReview  = "SAVEPOINT dbmigrate_review"
	undoReview   = "ROLLBACK TO SAVEPOINT dbmigrate_review"
	finishReview = "RELEASE SAVEPOINT dbmigrate_review"
)

// undoing is a session whose queries leave the transaction as it was, even if they fail: with no new settings and no new locks.
// Each call of Query is still one round trip.
type undoing struct {
	session.Session
	setup []string
}

func (u undoing) Query(ctx context.Context, queries ...string) ([]session.Rows, error) {
	results, err := u.Session.Query(ctx, slices.Concat([]string{beginReview}, u.setup, queries, []string{undoReview, finishReview})...)
	if err != nil {
		// If this fails, the connection is broken, which shows at its next use.
		_ = u.Exec(ctx, undoReview, finishReview)
		return nil, err
	}
	return results[1+len(u.setup):][:len(queries)], nil
}

// limits is a query that bounds the waits of those after it.
func (r reviewer) limits(pace scriptreview.Pace) string {
	if pace != scriptreview.Hurried {
		return "SELECT " + r.boundWaits() + ", set_config('jit', 'off', true)"
	}
	return fmt.Sprintf("SELECT set_config('lock_timeout', '%d', true), set_config('statement_timeout', '%d', true), "+
		"set_config('jit', 'off', true)", scriptreview.HurriedLockWait.Milliseconds(), scriptreview.HurriedTime.Milliseconds())
}

// Count takes one round trip, unless the server rejects a count. It then makes them one by one.
func (r reviewer) Count(ctx context.Context, db session.Session, all []scriptreview.Rows, pace scriptreview.Pace) (
	outcomes []scriptreview.Outcome, err error,
) {
	// With row_security off, the server raises an error where a policy would silently hide rows.
	setup := []string{r.settings(), r.limits(pace), "SET LOCAL row_security = off"}
	guards := make([]program.Guard, len(all))
	for i, rows := range all {
		guards[i].Count = program.Count{Setup: setup, SQL: "SELECT count(*)::text" + rows.SQL()}
		if rows.Table != nil && tableDetails(rows.Table.Table).forcesRowSecurity {
			guards[i].Count.Setup = append(slices.Clip(setup), liftRowSecurity(qualified(rows.Name)))
		}
	}
	if outcomes, err = countTogether(ctx, db, guards); session.Rejection(err) == nil || failure.HasCode(err, failure.CodeQueryTimeout) {
		return outcomes, err
	}

	if err := db.Exec(ctx, beginReview); err != nil {
		return nil, err
	}
	results, err := runCounts(ctx, db, guards)
	if err = cmp.Or(err, db.Exec(ctx, undoReview, finishReview)); err != nil {
		return nil, err
	}
	outcomes = make([]scriptreview.Outcome, len(results))
	for i, result := range results {
		switch {
		case result.rejected == nil:
			if outcomes[i].Count, err = strconv.ParseInt(result.rows.Value(), 10, 64); err != nil {
				return nil, err
			}
		case result.denied():
			outcomes[i] = scriptreview.Outcome{Count: program.Uncounted, Err: result.err}
		case strings.HasPrefix(result.rejected.State, "22"), strings.HasPrefix(result.rejected.State, "23"):
			outcomes[i].Count = program.Some
		// A statement that could not be judged has dropped the table or the column.
		case pace == scriptreview.Held && (result.rejected.State == "42P01" || result.rejected.State == "42703"):
		default:
			outcomes[i].Err = result.err
		}
	}
	return outcomes, nil
}

// countTogether puts many counts in each query. It lets go of their locks between two, since the server has room for only so many.
func countTogether(ctx context.Context, db session.Session, guards []program.Guard) ([]scriptreview.Outcome, error) {
	var call []string
	var places []int
	for len(guards) > 0 {
		setup := guards[0].Count.Setup
		var counts []string
		for len(guards) > 0 && len(counts) < fewLocks/5 && slices.Equal(guards[0].Count.Setup, setup) {
			counts, guards = append(counts, "("+guards[0].Count.SQL+")"), guards[1:]
		}
		if len(call) > 0 {
			call = append(call, undoReview)
		}
		call = append(append(call, setup...), "SELECT array_to_string(ARRAY["+strings.Join(counts, ", ")+"], ',')")
		places = append(places, len(call)-1)
	}
	results, err := undoing{Session: db}.Query(ctx, call...)
	if err != nil {
		return nil, err
	}
	return scriptreview.ReadCounts(strings.Join(sqltext.Each(places, func(place int) string { return results[place].Value() }), ","))
}
