package mysql

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/routine"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// LockWaitTimeout is the number of the error for a lock wait that timed out.
const LockWaitTimeout = 1205

const (
	// longestLockWait is the most seconds that lock_wait_timeout takes.
	longestLockWait = 365 * 24 * 60 * 60
	mostBlockers    = 3
)

// execWithLockTimeout runs a statement that takes a metadata lock. While it waits, every later query on the table queues behind
// it, so the wait is limited. A statement that times out has changed nothing.
func (d Dialect) execWithLockTimeout(ctx context.Context, db session.Session, statement string) error {
	if d.LockTimeout <= 0 {
		return db.Exec(ctx, statement)
	}
	seconds := int(min(math.Ceil(d.LockTimeout.Seconds()), longestLockWait))
	err := withVariable(ctx, db, "lock_wait_timeout", seconds, func() error {
		if exec := db.Traits().ExecWithLockTimeout; exec != nil {
			return exec(ctx, d.LockTimeout, statement)
		}
		return db.Exec(ctx, statement)
	})
	if rejection, rejected := errors.AsType[*session.Error](err); !rejected || rejection.Number != LockWaitTimeout {
		return err
	}
	blocked := failure.Blocked(blockers(ctx, db, statement))
	blocked.Cause = err
	return blocked
}

// Neither query reads a statement's text, which can hold the values of rows. oldestQuery leaves out the session that holds the
// migration lock, since that is ours.
const (
	holdersQuery = `SELECT CAST(t.PROCESSLIST_ID AS CHAR), t.PROCESSLIST_USER, t.PROCESSLIST_HOST, l.OBJECT_NAME
  FROM performance_schema.metadata_locks l JOIN performance_schema.threads t ON t.THREAD_ID = l.OWNER_THREAD_ID
  WHERE l.OBJECT_TYPE = 'TABLE' AND l.OBJECT_SCHEMA = DATABASE() AND l.LOCK_STATUS = 'GRANTED' AND t.PROCESSLIST_ID <> CONNECTION_ID()
  ORDER BY t.PROCESSLIST_TIME DESC, t.PROCESSLIST_ID, l.OBJECT_NAME`
	oldestQuery = `SELECT CAST(p.ID AS CHAR), p.USER, p.HOST, ''
  FROM information_schema.INNODB_TRX x JOIN information_schema.PROCESSLIST p ON p.ID = x.trx_mysql_thread_id
  WHERE p.DB = DATABASE() AND p.ID NOT IN (CONNECTION_ID(), COALESCE(IS_USED_LOCK(` + databaseLock + `), 0)) ORDER BY x.trx_started, p.ID`
)

// holderRow is a row of holdersQuery or oldestQuery.
type holderRow struct{ ID, User, Host, Table string }

func (h holderRow) String() string { return fmt.Sprintf("connection %s (%s@%s)", h.ID, h.User, h.Host) }

// blockers names the sessions that hold the statement's tables, as far as the user may see them. Only the performance schema
// knows for certain, and it is often off. The oldest open transaction is then the best guess.
func blockers(ctx context.Context, db session.Session, statement string) string {
	var names []string
	// A query that fails, for want of a privilege, names no one.
	holders, _ := session.Select[holderRow](ctx, db, holdersQuery)
	for _, holder := range holders {
		name := holder.String() + " on table " + holder.Table
		if routine.Names(sqlscan.MySQL, statement, holder.Table) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		return strings.Join(names[:min(len(names), mostBlockers)], ", ")
	}
	if oldest, _ := session.Select[holderRow](ctx, db, oldestQuery); len(oldest) > 0 {
		return "probably " + oldest[0].String() + ", which has the oldest open transaction"
	}
	return ""
}
