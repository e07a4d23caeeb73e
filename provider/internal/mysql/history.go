package mysql

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

var (
	_ history.Dialect = Dialect{}
	_ history.Undoer  = Dialect{}
)

// historyHome is the database that the session had before any script's USE.
const historyHome = "COALESCE(@dbmigrate_home, DATABASE())"

// historyName follows what findHistory returns.
const historyName = "._prisma_migrations"

func findHistory(ctx context.Context, db session.Session) (database string, err error) {
	results, err := db.Query(ctx, "SELECT CONVERT("+historyHome+" USING utf8mb4)")
	if err != nil {
		return "", err
	}
	return quote(results[0][0][0]), nil
}

// LockHistory takes the lock of the database that the session began in.
func (Dialect) LockHistory(ctx context.Context, db session.Session) (bool, error) {
	if err := db.Exec(ctx, "SET @dbmigrate_home = "+historyHome); err != nil {
		return false, err
	}
	return lockDatabase(ctx, db, prismaLock)
}

// KeepLock keeps the connection from being ended as idle.
func (Dialect) KeepLock(ctx context.Context, db session.Session) error { return db.Exec(ctx, "DO 0") }

// UnlockHistory ignores an error, as the lock then ends with its connection.
func (Dialect) UnlockHistory(ctx context.Context, db session.Session) {
	_ = unlockDatabase(ctx, db, prismaLock)
}

// ReadHistory does not count views as filling the database.
func (Dialect) ReadHistory(ctx context.Context, db session.Session) (history.State, error) {
	home, err := findHistory(ctx, db)
	if err != nil {
		return history.State{}, err
	}
	results, err := db.Query(ctx, "SHOW FULL TABLES FROM "+home+" WHERE Table_type <> 'VIEW'")
	if err != nil {
		return history.State{}, err
	}
	ours := func(row []string) bool { return row[0] == "_prisma_migrations" }
	state := history.State{Exists: slices.ContainsFunc(results[0], ours)}
	if state.Filled = len(slices.DeleteFunc(results[0], ours)) > 0; !state.Exists {
		return state, nil
	}
	if results, err = db.Query(ctx, `SELECT id, migration_name, checksum, finished_at IS NOT NULL, rolled_back_at IS NOT NULL,
  CASE WHEN finished_at IS NULL AND rolled_back_at IS NULL THEN LEFT(logs, 10000) END FROM `+home+historyName+" ORDER BY started_at, migration_name, id"); err != nil {
		return state, err
	}
	state.Rows = history.ParseRows(results[0], "1")
	return state, nil
}

// CountHistory implements history.Dialect.
func (Dialect) CountHistory(ctx context.Context, db session.Session) (int, error) {
	home, err := findHistory(ctx, db)
	if err != nil {
		return 0, err
	}
	counts, err := session.Counts(ctx, db, []string{"SELECT COUNT(*) FROM " + home + historyName})
	if err != nil {
		return 0, err
	}
	return int(counts[0]), nil
}

// SettleHistory locks every row, and so waits for any that is not yet committed.
func (Dialect) SettleHistory(ctx context.Context, db session.Session) error {
	home, err := findHistory(ctx, db)
	if err != nil {
		return err
	}
	return db.Exec(ctx, "SELECT COUNT(logs) FROM "+home+historyName+" LOCK IN SHARE MODE")
}

// CreateHistory ends the transaction, as all DDL does, and so starts another.
func (Dialect) CreateHistory(ctx context.Context, db session.Session) error {
	if err := db.Exec(ctx, `CREATE TABLE _prisma_migrations (
  id VARCHAR(36) PRIMARY KEY NOT NULL, checksum VARCHAR(64) NOT NULL, finished_at DATETIME(3), migration_name VARCHAR(255) NOT NULL,
  logs TEXT, rolled_back_at DATETIME(3), started_at DATETIME(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
  applied_steps_count INTEGER UNSIGNED NOT NULL DEFAULT 0) ENGINE InnoDB DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci`); err != nil {
		return err
	}
	return db.Begin(ctx)
}

// hexText reads the same after a script's SET NAMES.
func hexText(value string) string { return fmt.Sprintf("_utf8mb4 X'%X'", value) }

// WriteHistory gives rows of one call different start times, since Prisma orders the history by them.
func (Dialect) WriteHistory(ctx context.Context, db session.Session, rows ...history.Row) error {
	home, err := findHistory(ctx, db)
	if err != nil {
		return err
	}
	table, statements := home+historyName, make([]string, len(rows))
	for i, row := range rows {
		progress := fmt.Sprintf("finished_at = IF(%t, UTC_TIMESTAMP(3), NULL), logs = NULLIF(%s, %s), applied_steps_count = %d", row.Finished, hexText(row.Logs), hexText(""), row.Steps)
		switch {
		case row.New:
			statements[i] = fmt.Sprintf("INSERT INTO %s SET id = %s, checksum = %s, migration_name = %s, started_at = UTC_TIMESTAMP(3) - INTERVAL %d MICROSECOND, %s",
				table, hexText(row.ID), hexText(row.Checksum), hexText(row.Name), 1000*(len(rows)-1-i), progress)
		case row.RolledBack:
			statements[i] = fmt.Sprintf("UPDATE %s SET rolled_back_at = UTC_TIMESTAMP(3) WHERE id = %s", table, hexText(row.ID))
		default:
			statements[i] = fmt.Sprintf("UPDATE %s SET %s WHERE id = %s", table, progress, hexText(row.ID))
		}
	}
	return db.Exec(ctx, statements...)
}

// Enter has nothing to repeat: a session is one connection, which keeps its settings.
func (Dialect) Enter([]history.Statement) []string { return nil }

// EnterAlone has no more to do than Enter.
func (Dialect) EnterAlone(session.Session, []history.Statement, history.Statement) (before, after []string, err error) {
	return nil, nil, nil
}

// Remedy knows none, since Split takes any statement that is in doubt for a lone one.
func (Dialect) Remedy(*session.Error) history.Remedy { return history.NoRemedy }

// Undone holds for DDL on one object, which is all or nothing, unless the server broke it off.
func (Dialect) Undone(statement history.Statement, rejection *session.Error) bool {
	if verdict := classifyNumber(rejection); verdict.Code == failure.CodeQueryTimeout || verdict.Asleep && !refusedAsReadOnly(rejection) {
		return false
	}
	return allOrNothing(statement)
}

// Attempt sets no limit for a statement that could not be sent again.
func (d Dialect) Attempt(ctx context.Context, db session.Session, statement history.Statement) error {
	if !allOrNothing(statement) {
		return db.Exec(ctx, statement.SQL)
	}
	return d.bounded(ctx, db, statement.SQL)
}

// Withdraw deletes a row.
func (Dialect) Withdraw(ctx context.Context, db session.Session, row history.Row) error {
	home, err := findHistory(ctx, db)
	if err != nil {
		return err
	}
	return db.Exec(ctx, "DELETE FROM "+home+historyName+" WHERE id = "+hexText(row.ID))
}

func allOrNothing(statement history.Statement) bool {
	found, _, _, _ := (&splitter{script: statement.SQL, scanner: sqlscan.MySQL.Scan(statement.SQL)}).statement()
	if len(found.words) < 2 {
		return false
	}
	switch found.words[0] {
	case "ALTER", "RENAME", "TRUNCATE", "LOCK":
		return true
	case "CREATE":
		return found.words[1] != "OR"
	case "DROP":
		return !found.hasComma && !oneOf(found.words[1], "DATABASE", "SCHEMA")
	}
	return false
}
