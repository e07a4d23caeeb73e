// Package postgres is the builtin engine's PostgreSQL dialect. It lowers a schema to a catalog,
// inspects a live one, renders steps as SQL, counts the rows against them and classifies errors.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Dialect is PostgreSQL.
type Dialect struct {
	// Namespace is the URL's `schema` parameter, and empty for "public".
	Namespace string
	// LockTimeout is the longest that a statement may queue in front of others. Zero is no limit.
	LockTimeout time.Duration
	// managed are the schemas that the migration lock covers.
	managed []string
}

var _ push.Dialect = Dialect{}

func (d Dialect) home() string { return cmp.Or(d.Namespace, "public") }

// settings fixes, for one transaction, whatever a role or a server could set to change the meaning
// of our SQL. Prisma keeps timestamps in UTC, so casts between them are done in UTC.
func (d Dialect) settings() string {
	return `SELECT ` + d.searchPath(true) + `, ` + d.boundWaits() + `, ` + fmt.Sprintf(watchClient, true) + `,
  set_config('standard_conforming_strings', 'on', true), set_config('quote_all_identifiers', 'off', true),
  set_config('TimeZone', 'UTC', true), set_config('DateStyle', 'ISO, MDY', true), set_config('bytea_output', 'hex', true),
  set_config('extra_float_digits', '1', true), set_config('jit', 'off', true)`
}

// searchPath is an expression that puts the home namespace first, for the transaction or the session.
func (d Dialect) searchPath(local bool) string {
	return fmt.Sprintf(`set_config('search_path', concat_ws(', ', %s, nullif(nullif(current_setting('search_path'), ''), '""')), %t)`, literal(quote(d.home())), local)
}

// answer is a query's rows, or the server's objection to it.
type answer struct {
	rows     session.Rows
	rejected *session.Error
	err      error
}

// sandbox runs setup and then each query, and undoes it all. A query that the server rejects for
// good stops neither the others nor the transaction. Without one, it takes a single round trip.
func sandbox(ctx context.Context, db session.Session, setup, queries []string) ([]answer, error) {
	const undo, release = "ROLLBACK TO SAVEPOINT dbmigrate", "RELEASE SAVEPOINT dbmigrate"
	var answers []answer
	for start := "SAVEPOINT dbmigrate"; len(queries) > 0; start = undo {
		head := append([]string{start}, setup...)
		rest := queries[len(answers):]
		results, err := db.Query(ctx, slices.Concat(head, rest, []string{undo, release})...)
		rejected, _ := errors.AsType[*session.Error](err)
		if err != nil && (rejected == nil || rejected.Index < len(head) || rejected.Index >= len(head)+len(rest) || failure.From(err).Kind != failure.Permanent) {
			return nil, err
		}
		for _, rows := range results[len(head):min(len(results), len(head)+len(rest))] {
			answers = append(answers, answer{rows: rows})
		}
		if err == nil {
			break
		}
		answers = append(answers, answer{rejected: rejected, err: err})
	}
	return answers, nil
}
