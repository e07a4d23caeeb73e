package postgres

import (
	"context"
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/execute"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// server is PostgreSQL's execute.Server.
type server struct{ Dialect }

// Server implements push.Dialect. Its migration lock covers the schemas that wanted manages.
func (d Dialect) Server(wanted *catalog.Database) execute.Server {
	return server{d.managing(wanted.Namespaces)}
}

// Observe gives every catalog query one snapshot, since a plan holds no lock against other pushes.
func (s server) Observe(ctx context.Context, db session.Session) error {
	return db.Exec(ctx, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", s.settings())
}

// Lock takes the lock for the transaction only, so it cannot leak through a pooler.
func (s server) Lock(ctx context.Context, db session.Session) (bool, error) {
	results, err := db.Query(ctx, append(s.begin(), "SELECT "+s.tryLock()+"::text")...)
	return err == nil && results[len(results)-1].Value() == "true", err
}

// Release has nothing to do, since locks and settings end with the transaction.
func (server) Release(context.Context, session.Session) error { return nil }

// Exec leaves the waiting to the transaction's lock_timeout.
func (server) Exec(ctx context.Context, db session.Session, _ []catalog.Name, statements ...string) error {
	return db.Exec(ctx, statements...)
}

// begin readies a push's transaction. Under a stricter isolation level, a count would miss rows written since the lock.
func (d Dialect) begin() []string {
	return []string{"SET TRANSACTION ISOLATION LEVEL READ COMMITTED", d.settings()}
}

// keepLock stops the server from ending the idle transaction that holds the migration lock. Running it also closes the previous
// query's portal, whose snapshot a concurrent index build would wait for.
var keepLock = []string{
	"SELECT pg_catalog.set_config(name, '0', true) FROM pg_catalog.pg_settings WHERE name = 'transaction_timeout'",
	"SET LOCAL idle_in_transaction_session_timeout = 0",
}

// progressQuery says how far an index build in one of the schemas in %s has come.
const progressQuery = `SELECT concat(', ', phase,
  CASE WHEN starts_with(phase, 'waiting') THEN ': backend ' || nullif(current_locker_pid, 0)
  ELSE ', ' || coalesce(100 * tuples_done / nullif(tuples_total, 0), 100 * blocks_done / nullif(blocks_total, 0)) || '%%' END)
FROM pg_stat_progress_create_index WHERE datname = current_database() AND command = 'CREATE INDEX CONCURRENTLY'
  AND relid IN (SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname IN (%s)) ORDER BY pid`

// betweenUnits writes the statements that a program needs besides those of its units.
func (d Dialect) betweenUnits() program.Session {
	return program.Session{
		Begin: d.begin(),
		// If the lock is taken, this divides by zero. The error stops the remaining statements of the same call.
		Relock:   []string{"SELECT (1 / " + d.tryLock() + "::int)::text"},
		KeepLock: keepLock,
		Progress: []string{
			"SELECT pg_stat_clear_snapshot()::text", fmt.Sprintf(progressQuery, sqltext.List(d.managedNamespaces(), literal)),
		},
	}
}
