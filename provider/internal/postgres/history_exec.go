package postgres

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// BeforeTransaction repeats the settings, because through a pooler this transaction may be on another connection than the last.
// They come after our lock timeout, so that a script's own wins.
func (s scriptServer) BeforeTransaction(settings []history.Statement) []string {
	var timeout []string
	// Giving up a lock ends the connection, and with it a temporary table that may hold the only copy of some rows.
	if s.LockTimeout > 0 && !slices.ContainsFunc(settings, func(setting history.Statement) bool { return setting.LeavesState }) {
		// This is a SET and not a query, since a script may still want to set its transaction's isolation level.
		timeout = []string{fmt.Sprint("SET LOCAL lock_timeout = ", min(max(s.LockTimeout, time.Millisecond).Milliseconds(), math.MaxInt32))}
	}
	return slices.Concat(resetSession, timeout, s.repeatSettings("SET LOCAL", settings))
}

// repeatSettings starts from the search path that the URL gives a connection.
func (s scriptServer) repeatSettings(set string, settings []history.Statement) []string {
	statements := []string{set + " search_path TO DEFAULT"}
	if s.Namespace != "" {
		statements[0] = set + " search_path TO " + quoteAll(append([]string{s.Namespace}, s.LaterSchemas...))
	}
	for _, setting := range settings {
		if !setting.LeavesState {
			statements = append(statements, setting.SQL)
		}
	}
	return statements
}

// AroundAlone refuses a statement that could land in the wrong schema.
func (s scriptServer) AroundAlone(traits session.Traits, settings []history.Statement, statement history.Statement) (
	before, after []string, err error,
) {
	if !traits.Stateless {
		before = append([]string{"RESET session_authorization", "RESET role"}, s.repeatSettings("SET", settings)...)
		return before, []string{"RESET search_path"}, nil
	}
	needsSearchPath := s.home() != "public" || slices.ContainsFunc(settings, func(setting history.Statement) bool {
		return !setting.LeavesState && setsSearchPath(sqlscan.PostgreSQL.List(setting.SQL))
	})
	if needsSearchPath && !namesSchema(statement.SQL) {
		err = errors.New("outside a transaction, the Data API has no search path. Write the schema before the name of the table or index")
	}
	return nil, nil, err
}

// namesSchema reports whether a statement has a qualified name before its first parenthesis.
func namesSchema(sql string) bool {
	for token := range sqlscan.PostgreSQL.Tokens(sql) {
		if token.Is(".", "(") {
			return token.Is(".")
		}
	}
	return false
}

// ExecAlone sets no lock timeout, since a statement that is stopped here may leave something, such as an invalid index.
func (scriptServer) ExecAlone(ctx context.Context, db session.Session, statement history.Statement, _ bool) (undone bool, err error) {
	return false, db.Exec(ctx, statement.SQL)
}

// Workaround covers the statements that only the server can tell apart from ordinary ones.
func (scriptServer) Workaround(rejection *session.Error) history.Workaround {
	switch rejection.State {
	// The statement cannot run in a transaction, or is a procedure that commits.
	case "25001", "2D000":
		return history.RunAlone
	// The statement uses an enum value that is not yet committed.
	case "55P04":
		return history.CommitFirst
	}
	return history.NoWorkaround
}

// ExplainWait names the holders of any table, since it is not known which tables the script wanted.
func (scriptServer) ExplainWait(ctx context.Context, db session.Session, err error) error {
	if !failure.HasCode(err, failure.CodeBlocked) {
		return nil
	}
	blocked := failure.Blocked(blockers(ctx, db, nil))
	blocked.Cause = err
	return blocked
}

// autovacuumQuery finds our tables that autovacuum holds. Its workers have no user, and every role may see that.
const autovacuumQuery = `SELECT DISTINCT n.nspname::text, c.relname::text
FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_stat_activity a ON a.pid = l.pid AND a.usesysid IS NULL AND a.datname = current_database()
JOIN pg_catalog.pg_class c ON c.oid = l.relation AND c.relkind = 'r' JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE l.granted AND l.mode = 'ShareUpdateExclusiveLock' AND n.nspname <> 'pg_catalog' AND pg_has_role(c.relowner, 'USAGE') ORDER BY 1, 2`

// InterruptMaintenance waits on each table that autovacuum holds, for long enough that the server cancels the worker.
// A vacuum against wraparound is never cancelled. The script may not need its table, so that is no failure.
func (s scriptServer) InterruptMaintenance(ctx context.Context, db session.Session) error {
	tables, err := session.Select[struct{ Schema, Name string }](ctx, db, autovacuumQuery)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := db.Begin(ctx); err != nil {
			return err
		}
		err := db.Exec(ctx, s.waitOutAutovacuum([]catalog.Name{{Namespace: table.Schema, Name: table.Name}})...)
		if _, rejected := errors.AsType[*session.Error](err); err != nil && !rejected {
			return err
		}
		if err := db.Rollback(ctx); err != nil {
			return err
		}
	}
	return nil
}

// RollsBackWhole is always true, since every table is transactional.
func (scriptServer) RollsBackWhole(context.Context, session.Session) bool { return true }
