package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

var _ history.Dialect = Dialect{}

// asConnected undoes, for one transaction, a script's change of role or of encoding.
var asConnected = []string{"SET LOCAL session_authorization TO DEFAULT", "SET LOCAL role TO DEFAULT", "SET LOCAL client_encoding TO 'UTF8'"}

// historyTable is always qualified, so that no script's search path can move it.
func (d Dialect) historyTable() string { return quote(d.home()) + "._prisma_migrations" }

// LockHistory pins no settings, since scripts run under the server's own, as they do with Prisma.
// Under a stricter isolation level, the history could be read as it was before the lock.
func (d Dialect) LockHistory(ctx context.Context, db session.Session) (bool, error) {
	results, err := db.Query(ctx, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", "SELECT "+d.tryLock()+"::text")
	return err == nil && results[1][0][0] == "true", err
}

// noTransactionTimeout does nothing on a server before version 17, which lacks the setting.
const noTransactionTimeout = "SELECT pg_catalog.set_config(name, '0', true) FROM pg_catalog.pg_settings WHERE name = 'transaction_timeout'"

// KeepLock implements history.Dialect.
func (Dialect) KeepLock(ctx context.Context, db session.Session) error {
	return db.Exec(ctx, keepLock...)
}

// UnlockHistory has nothing to do: the lock ended with its transaction.
func (Dialect) UnlockHistory(context.Context, session.Session) {}

// usersTable is a condition on tablesIn. An extension's tables do not count as filling the database.
const usersTable = `c.relname <> '_prisma_migrations'
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')`

// tablesIn takes an expression for the schema's name.
func tablesIn(namespace string) string {
	return "SELECT FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'p') AND n.nspname = " + namespace
}

// ReadHistory looks for tables only in the history's own schema.
func (d Dialect) ReadHistory(ctx context.Context, db session.Session) (history.State, error) {
	tables := tablesIn(literal(d.home()))
	results, err := db.Query(ctx, append(slices.Clip(asConnected),
		"SELECT EXISTS ("+tables+" AND c.relname = '_prisma_migrations')::text, EXISTS ("+tables+" AND "+usersTable+")::text")...)
	if err != nil {
		return history.State{}, err
	}
	found := results[len(asConnected)][0]
	state := history.State{Exists: found[0] == "true", Filled: found[1] == "true"}
	if !state.Exists {
		return state, nil
	}
	if results, err = db.Query(ctx, `SELECT id::text, migration_name::text, checksum::text, (finished_at IS NOT NULL)::text, (rolled_back_at IS NOT NULL)::text,
  CASE WHEN finished_at IS NULL AND rolled_back_at IS NULL THEN logs END FROM `+d.historyTable()+" ORDER BY started_at, id"); err != nil {
		return state, err
	}
	state.Rows = history.ParseRows(results[0], "true")
	return state, nil
}

// CountHistory implements history.Dialect.
func (d Dialect) CountHistory(ctx context.Context, db session.Session) (int, error) {
	results, err := db.Query(ctx, append(slices.Clip(asConnected), "SELECT pg_catalog.count(*)::text FROM "+d.historyTable())...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(results[len(asConnected)][0][0])
}

// SettleHistory takes a lock that conflicts with any writer's.
func (d Dialect) SettleHistory(ctx context.Context, db session.Session) error {
	return db.Exec(ctx, append(slices.Clip(asConnected), "LOCK TABLE "+d.historyTable()+" IN SHARE MODE")...)
}

// CreateHistory also makes the schema. It looks first, as IF NOT EXISTS needs the privilege to create one.
func (d Dialect) CreateHistory(ctx context.Context, db session.Session) error {
	results, err := db.Query(ctx, "SELECT nspname::text FROM pg_catalog.pg_namespace WHERE nspname = "+literal(d.home()))
	if err != nil {
		return err
	}
	var statements []string
	if len(results[0]) == 0 {
		statements = append(statements, "CREATE SCHEMA "+quote(d.home()))
	}
	return db.Exec(ctx, append(statements, "CREATE TABLE "+d.historyTable()+` (
  id varchar(36) PRIMARY KEY NOT NULL, checksum varchar(64) NOT NULL, finished_at timestamptz, migration_name varchar(255) NOT NULL,
  logs text, rolled_back_at timestamptz, started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`)...)
}

// WriteHistory gives rows of one call different start times, since Prisma orders the history by them.
func (d Dialect) WriteHistory(ctx context.Context, db session.Session, rows ...history.Row) error {
	statements := slices.Clone(asConnected)
	for i, row := range rows {
		finished, logs := "NULL", "nullif("+literal(row.Logs)+", '')"
		if row.Finished {
			finished = "clock_timestamp()"
		}
		switch {
		case row.New:
			statements = append(statements, fmt.Sprintf("INSERT INTO %s (id, checksum, migration_name, started_at, finished_at, logs, applied_steps_count) "+
				"VALUES (%s, %s, %s, now() + interval '%d microseconds', %s, %s, %d)",
				d.historyTable(), literal(row.ID), literal(row.Checksum), literal(row.Name), i, finished, logs, row.Steps))
		case row.RolledBack:
			statements = append(statements, fmt.Sprintf("UPDATE %s SET rolled_back_at = now() WHERE id = %s", d.historyTable(), literal(row.ID)))
		default:
			statements = append(statements, fmt.Sprintf("UPDATE %s SET finished_at = %s, logs = %s, applied_steps_count = %d WHERE id = %s",
				d.historyTable(), finished, logs, row.Steps, literal(row.ID)))
		}
	}
	return db.Exec(ctx, statements...)
}

// Enter repeats the settings, because this transaction may be on another connection than the last.
// They come after our lock timeout, so that a script's own wins.
func (d Dialect) Enter(settings []history.Statement) []string {
	limit := d.limitScript()
	// Giving up a lock ends the connection, and with it a temporary table that may hold the only copy of some rows.
	if slices.ContainsFunc(settings, func(setting history.Statement) bool { return setting.Lingers }) {
		limit = nil
	}
	return slices.Concat(asConnected, limit, d.replay("SET LOCAL", settings))
}

// replay starts from the search path that Prisma gives a connection.
func (d Dialect) replay(set string, settings []history.Statement) []string {
	statements := []string{set + " search_path TO DEFAULT"}
	if d.Namespace != "" {
		statements[0] = set + " search_path TO " + quote(d.Namespace)
	}
	for _, setting := range settings {
		if !setting.Lingers {
			statements = append(statements, setting.SQL)
		}
	}
	return statements
}

// EnterAlone refuses a statement that could land in the wrong schema.
func (d Dialect) EnterAlone(db session.Session, settings []history.Statement, statement history.Statement) (before, after []string, err error) {
	moved := d.home() != "public" || slices.ContainsFunc(settings, func(setting history.Statement) bool {
		return !setting.Lingers && setsSearchPath(sqlscan.PostgreSQL.List(setting.SQL))
	})
	if db.Traits().Stateless {
		if moved && sqlscan.Index(sqlscan.PostgreSQL.List(strings.SplitN(statement.SQL, "(", 2)[0]), ".") < 0 {
			err = errors.New("outside a transaction, the Data API has no search path. Write the schema before the name of the table or index")
		}
		return nil, nil, err
	}
	return append([]string{"RESET session_authorization", "RESET role"}, d.replay("SET", settings)...), []string{"RESET search_path"}, nil
}

// Remedy knows the statements that only the server can tell apart, such as a procedure that commits.
func (Dialect) Remedy(rejection *session.Error) history.Remedy {
	switch rejection.State {
	case "25001", "2D000":
		return history.RunAlone
	// A new enum value is not yet committed.
	case "55P04":
		return history.CommitFirst
	}
	return history.NoRemedy
}
