package postgres

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

var _ history.Yielder = Dialect{}

// limitScript is no query, since a script may still want to set its transaction's isolation level.
func (d Dialect) limitScript() []string {
	if d.LockTimeout <= 0 {
		return nil
	}
	return []string{fmt.Sprint("SET LOCAL lock_timeout = ", min(max(d.LockTimeout, time.Millisecond).Milliseconds(), math.MaxInt32))}
}

// Explain implements history.Yielder. Which tables a script wanted is not known.
func (d Dialect) Explain(ctx context.Context, db session.Session, err error) error {
	if !failure.HasCode(err, failure.CodeBlocked) {
		return nil
	}
	blocked := failure.Blocked(blockers(ctx, db, nil))
	blocked.Cause = err
	return blocked
}

// vacuumedQuery finds our tables that autovacuum holds. Its workers have no user, which anyone may see.
const vacuumedQuery = `SELECT DISTINCT n.nspname::text, c.relname::text
FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_stat_activity a ON a.pid = l.pid AND a.usesysid IS NULL AND a.datname = current_database()
JOIN pg_catalog.pg_class c ON c.oid = l.relation AND c.relkind = 'r' JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE l.granted AND l.mode = 'ShareUpdateExclusiveLock' AND n.nspname <> 'pg_catalog' AND pg_has_role(c.relowner, 'USAGE') ORDER BY 1, 2`

// MakeWay outwaits autovacuum on each table that it is at. A worker that does not yield, as against
// wraparound, may be on a table that the script has no need of, so that is no failure.
func (d Dialect) MakeWay(ctx context.Context, db session.Session) error {
	results, err := db.Query(ctx, vacuumedQuery)
	if err != nil {
		return err
	}
	for _, row := range results[0] {
		if err := db.Begin(ctx); err != nil {
			return err
		}
		err := db.Exec(ctx, d.outwait([]catalog.Name{{Namespace: row[0], Name: row[1]}})...)
		if _, rejected := errors.AsType[*session.Error](err); err != nil && !rejected {
			return err
		}
		if err := db.Rollback(ctx); err != nil {
			return err
		}
	}
	return nil
}
