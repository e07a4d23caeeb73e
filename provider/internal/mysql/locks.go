package mysql

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// LockWaitTimeout is the number of the error for a lock that was given up.
const LockWaitTimeout = 1205

const (
	// longestLockWait is the most seconds that lock_wait_timeout takes.
	longestLockWait = 365 * 24 * 60 * 60
	mostBlockers    = 3
)

// Impatient is a session that can give up a metadata lock sooner than the server, which counts in whole seconds.
type Impatient interface {
	// ExecImpatiently fails with LockWaitTimeout once the statement has queued for that long.
	ExecImpatiently(ctx context.Context, patience time.Duration, statement string) error
}

// bounded runs a statement that takes a metadata lock, and that leaves nothing behind if it gives up.
// While it waits, every later use of the table waits behind it.
func (d Dialect) bounded(ctx context.Context, db session.Session, statement string) error {
	if d.LockTimeout <= 0 {
		return db.Exec(ctx, statement)
	}
	seconds := int(min(math.Ceil(d.LockTimeout.Seconds()), longestLockWait))
	err := under(ctx, db, "lock_wait_timeout", seconds, func() error {
		if impatient, can := db.(Impatient); can {
			return impatient.ExecImpatiently(ctx, d.LockTimeout, statement)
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

// Neither query reads a statement's text, which can hold the values of rows. The session that holds
// the migration lock is ours.
const (
	holdersQuery = `SELECT CAST(t.PROCESSLIST_ID AS CHAR), t.PROCESSLIST_USER, t.PROCESSLIST_HOST, l.OBJECT_NAME
  FROM performance_schema.metadata_locks l JOIN performance_schema.threads t ON t.THREAD_ID = l.OWNER_THREAD_ID
  WHERE l.OBJECT_TYPE = 'TABLE' AND l.OBJECT_SCHEMA = DATABASE() AND l.LOCK_STATUS = 'GRANTED' AND t.PROCESSLIST_ID <> CONNECTION_ID()
  ORDER BY t.PROCESSLIST_TIME DESC, t.PROCESSLIST_ID, l.OBJECT_NAME`
	oldestQuery = `SELECT CAST(p.ID AS CHAR), p.USER, p.HOST
  FROM information_schema.INNODB_TRX x JOIN information_schema.PROCESSLIST p ON p.ID = x.trx_mysql_thread_id
  WHERE p.DB = DATABASE() AND p.ID NOT IN (CONNECTION_ID(), COALESCE(IS_USED_LOCK(` + databaseLock + `), 0)) ORDER BY x.trx_started, p.ID`
)

// blockers names who holds the statement's tables, as far as the user may see. Only the performance
// schema knows for certain, and it is often off.
func blockers(ctx context.Context, db session.Session, statement string) string {
	spell := func(row []string) string { return fmt.Sprintf("connection %s (%s@%s)", row[0], row[1], row[2]) }
	var holders []string
	if results, err := db.Query(ctx, holdersQuery); err == nil {
		named := words(statement)
		for _, row := range results[0] {
			names := func(word string) bool {
				return strings.EqualFold(word, row[3]) || strings.EqualFold(word, quote(row[3]))
			}
			if holder := spell(row) + " on table " + row[3]; slices.ContainsFunc(named, names) && !slices.Contains(holders, holder) {
				holders = append(holders, holder)
			}
		}
	}
	if len(holders) > 0 {
		return strings.Join(holders[:min(len(holders), mostBlockers)], ", ")
	}
	if results, err := db.Query(ctx, oldestQuery); err == nil && len(results[0]) > 0 {
		return "probably " + spell(results[0][0]) + ", which has the oldest open transaction"
	}
	return ""
}
