package sqlite

import (
	"context"
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

var (
	_ history.Dialect = Dialect{}
	_ history.Undoer  = Dialect{}
)

// now is in milliseconds, as Prisma writes it.
const now = "CAST(unixepoch('subsec') * 1000 AS INTEGER)"

// LockHistory takes the file's write lock.
func (Dialect) LockHistory(ctx context.Context, db session.Session) (bool, error) {
	return server{}.Lock(ctx, db)
}

// KeepLock has nothing to do: no second session can hold the lock while the first writes.
func (Dialect) KeepLock(context.Context, session.Session) error { return nil }

// UnlockHistory has nothing to do: the lock ended with its transaction.
func (Dialect) UnlockHistory(context.Context, session.Session) {}

// SettleHistory takes the write lock, which waits for any other writer.
func (d Dialect) SettleHistory(ctx context.Context, db session.Session) error {
	_, err := server{}.Lock(ctx, db)
	return err
}

// ReadHistory does not count SQLite's own tables as filling the database.
func (Dialect) ReadHistory(ctx context.Context, db session.Session) (history.State, error) {
	results, err := db.Query(ctx, "SELECT max(name = '_prisma_migrations'), max(name <> '_prisma_migrations') FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
	if err != nil {
		return history.State{}, err
	}
	state := history.State{Exists: results[0][0][0] == "1", Filled: results[0][0][1] == "1"}
	if !state.Exists {
		return state, nil
	}
	if results, err = db.Query(ctx, `SELECT id, migration_name, checksum, finished_at IS NOT NULL, rolled_back_at IS NOT NULL,
  CASE WHEN finished_at IS NULL AND rolled_back_at IS NULL THEN logs END FROM main._prisma_migrations ORDER BY rowid`); err != nil {
		return state, err
	}
	state.Rows = history.ParseRows(results[0], "1")
	return state, nil
}

// CountHistory implements history.Dialect.
func (Dialect) CountHistory(ctx context.Context, db session.Session) (int, error) {
	counts, err := session.Counts(ctx, db, []string{"SELECT count(*) FROM main._prisma_migrations"})
	if err != nil {
		return 0, err
	}
	return int(counts[0]), nil
}

// CreateHistory makes Prisma's table.
func (Dialect) CreateHistory(ctx context.Context, db session.Session) error {
	return db.Exec(ctx, `CREATE TABLE "_prisma_migrations" (
  "id" TEXT PRIMARY KEY NOT NULL, "checksum" TEXT NOT NULL, "finished_at" DATETIME, "migration_name" TEXT NOT NULL, "logs" TEXT, "rolled_back_at" DATETIME,
  "started_at" DATETIME NOT NULL DEFAULT current_timestamp, "applied_steps_count" INTEGER UNSIGNED NOT NULL DEFAULT 0)`)
}

// WriteHistory gives each row a later start than the last, since Prisma orders the history by it.
func (Dialect) WriteHistory(ctx context.Context, db session.Session, rows ...history.Row) error {
	const last = "SELECT started_at FROM main._prisma_migrations WHERE typeof(started_at) = 'integer' ORDER BY rowid DESC LIMIT 1"
	const started = "max(" + now + ", coalesce((" + last + "), 0) + 1)"
	return db.Exec(ctx, sqltext.Each(rows, func(row history.Row) string {
		finished, logs := "NULL", "nullif("+literal(row.Logs)+", '')"
		if row.Finished {
			finished = started
		}
		switch {
		case row.New:
			return fmt.Sprintf("INSERT INTO main._prisma_migrations (id, checksum, migration_name, started_at, finished_at, logs, applied_steps_count) VALUES (%s, %s, %s, %s, %s, %s, %d)",
				literal(row.ID), literal(row.Checksum), literal(row.Name), started, finished, logs, row.Steps)
		case row.RolledBack:
			return fmt.Sprintf("UPDATE main._prisma_migrations SET rolled_back_at = %s WHERE id = %s", now, literal(row.ID))
		default:
			return fmt.Sprintf("UPDATE main._prisma_migrations SET finished_at = %s, logs = %s, applied_steps_count = %d WHERE id = %s", finished, logs, row.Steps, literal(row.ID))
		}
	})...)
}

// Enter starts from Prisma's connection, which enforces foreign keys until a script says otherwise.
func (Dialect) Enter(settings []history.Statement) []string {
	statements := []string{KeysOn, legacyOff}
	for _, setting := range settings {
		if !setting.Lingers {
			statements = append(statements, setting.SQL)
		}
	}
	return statements
}

// EnterAlone needs no settings: no statement that runs alone depends on them.
func (Dialect) EnterAlone(session.Session, []history.Statement, history.Statement) (before, after []string, err error) {
	return nil, nil, nil
}

// Remedy has none: Split knows all that cannot be in a transaction.
func (Dialect) Remedy(*session.Error) history.Remedy { return history.NoRemedy }

// Undone holds for each lone statement: VACUUM and the others are all or nothing.
func (Dialect) Undone(history.Statement, *session.Error) bool { return true }

// Attempt says that a statement which found the file busy has not run, so that it is sent again.
func (Dialect) Attempt(ctx context.Context, db session.Session, statement history.Statement) error {
	err := db.Exec(ctx, statement.SQL)
	if ctx.Err() != nil || !failure.HasCode(err, failure.CodeQueryTimeout) {
		return err
	}
	busy := *failure.From(err)
	busy.Cause = session.ErrNotRun
	return &busy
}

// Withdraw deletes a row.
func (Dialect) Withdraw(ctx context.Context, db session.Session, row history.Row) error {
	return db.Exec(ctx, "DELETE FROM main._prisma_migrations WHERE id = "+literal(row.ID))
}
