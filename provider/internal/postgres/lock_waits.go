package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// watchClient has the server end a statement whose client has died. Only on Linux can every version from 14 do so.
const watchClient = `CASE WHEN current_setting('client_connection_check_interval', true) IS NOT NULL AND version() LIKE '%%linux%%'
  THEN set_config('client_connection_check_interval', '1000', %t) END`

// boundWaits is an expression that sets the transaction's lock timeout.
func (d Dialect) boundWaits() string {
	milliseconds := min(d.LockTimeout.Milliseconds(), 1<<31-1)
	if d.LockTimeout > 0 {
		milliseconds = max(milliseconds, 1)
	}
	return fmt.Sprintf("set_config('lock_timeout', '%d', true)", milliseconds)
}

// outwait makes autovacuum yield, which it does only to someone who has waited deadlock_timeout.
// A wait for this lock holds up no reads or writes, and having it keeps autovacuum away.
func (d Dialect) outwait(tables []catalog.Name) []string {
	statements := []string{"SELECT set_config('lock_timeout', (setting::int + 1000)::text, true) FROM pg_settings WHERE name = 'deadlock_timeout'"}
	for _, table := range tables {
		statements = append(statements, "LOCK TABLE "+qualified(table)+" IN SHARE UPDATE EXCLUSIVE MODE")
	}
	return append(statements, "SELECT "+d.boundWaits())
}

// holdersQuery leaves out the text of queries, which may hold values. Of other users' backends, only an administrator sees the state.
const holdersQuery = `SELECT l.virtualtransaction, format('%%s (%%s) on %%s', coalesce('backend ' || l.pid, 'a prepared transaction'),
  concat_ws(', ', coalesce('user ' || a.usename, a.backend_type, 'the server'), nullif(a.application_name, ''),
    'in a transaction since ' || to_char(a.xact_start AT TIME ZONE 'UTC', 'HH24:MI:SS "UTC"')), min(c.relname::text))
FROM pg_locks l JOIN pg_class c ON c.oid = l.relation AND c.relkind IN ('r', 'p') AND c.relnamespace <> 'pg_catalog'::regnamespace
LEFT JOIN pg_stat_activity a ON a.pid = l.pid
WHERE l.granted AND l.pid IS DISTINCT FROM pg_backend_pid() AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())%s
GROUP BY l.virtualtransaction, l.pid, a.usename, a.backend_type, a.application_name, a.xact_start ORDER BY a.xact_start, l.pid`

// ExplainWait implements execute.Server.
func (server) ExplainWait(ctx context.Context, db session.Session, tables []catalog.Name, _ error) error {
	return failure.Blocked(blockers(ctx, db, tables))
}

// blockers looks twice, so as not to blame the short transactions that had queued behind us. No tables means any.
func blockers(ctx context.Context, db session.Session, tables []catalog.Name) string {
	const most = 3
	among := sqltext.List(tables, func(table catalog.Name) string { return "to_regclass(" + literal(qualified(table)) + ")" })
	query := fmt.Sprintf(holdersQuery, sqltext.If(among != "", " AND c.oid IN ("+among+")"))
	results, err := db.Query(ctx, query, "SELECT pg_sleep(0.05)::text", query)
	if err != nil {
		return ""
	}
	var names []string
	for _, row := range results[0] {
		if len(names) < most && slices.ContainsFunc(results[2], func(later []string) bool { return later[0] == row[0] }) {
			names = append(names, row[1])
		}
	}
	return strings.Join(names, "; ")
}
