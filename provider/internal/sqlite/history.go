package sqlite

import (
	"context"
	"errors"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

var _ history.Dialect = Dialect{}

// scriptServer is a deploy's way to a file.
type scriptServer struct{}

// ScriptServer implements history.Dialect.
func (Dialect) ScriptServer([]history.Migration) history.Server { return scriptServer{} }

// TryLock takes the file's write lock, which keeps every other tool out too.
func (scriptServer) TryLock(ctx context.Context, db session.Session, _ history.Lock) (bool, error) {
	return server{}.Lock(ctx, db)
}

// KeepLock has nothing to do, since no second session can hold the lock while the first writes.
func (scriptServer) KeepLock(context.Context, session.Session) error { return nil }

// Unlock has nothing to do, since the lock ended with its transaction.
func (scriptServer) Unlock(context.Context, session.Session, history.Lock) {}

// Describe implements history.Tables.
func (scriptServer) Describe(context.Context, session.Session) (history.Database, error) {
	return history.Database{Syntax: sqlscan.SQLite, Schema: namespace, Quote: quote, Literal: literal}, nil
}

// HasTable implements history.Tables.
func (scriptServer) HasTable(ctx context.Context, db session.Session, table catalog.Name) (bool, error) {
	return anyTable(ctx, db, "name = "+literal(table.Name))
}

// HasUserTables does not count SQLite's own tables.
func (scriptServer) HasUserTables(ctx context.Context, db session.Session, except catalog.Name) (bool, error) {
	return anyTable(ctx, db, "name NOT GLOB 'sqlite_*' AND name <> "+literal(except.Name))
}

func anyTable(ctx context.Context, db session.Session, condition string) (bool, error) {
	found, err := session.SelectValue(ctx, db, "SELECT count(*) > 0 FROM sqlite_schema WHERE type = 'table' AND "+condition)
	return found == "1", err
}

// CreateTable implements history.Tables.
func (scriptServer) CreateTable(ctx context.Context, db session.Session, table history.Table) error {
	return db.Exec(ctx, table.Create...)
}

// AwaitWriters takes the write lock, which waits for any other writer.
func (scriptServer) AwaitWriters(ctx context.Context, db session.Session, _ catalog.Name) error {
	_, err := server{}.Lock(ctx, db)
	return err
}

// BeforeTransaction starts from a connection like Prisma's, which enforces foreign keys until a script says otherwise.
func (scriptServer) BeforeTransaction(settings []history.Statement) []string {
	statements := []string{KeysOn, legacyOff}
	for _, setting := range settings {
		if !setting.LeavesState {
			statements = append(statements, setting.SQL)
		}
	}
	return statements
}

// AroundAlone has nothing to repeat, since a session is one connection, which keeps its settings.
func (scriptServer) AroundAlone(session.Traits, []history.Statement, history.Statement) (before, after []string, err error) {
	return nil, nil, nil
}

// ExecAlone reports a statement that found the file busy as not run, so that it is sent again.
// SQLite undoes any statement that fails, VACUUM included.
func (scriptServer) ExecAlone(ctx context.Context, db session.Session, statement history.Statement, canReconnect bool) (bool, error) {
	err := db.Exec(ctx, statement.SQL)
	if canReconnect && ctx.Err() == nil && failure.HasCode(err, failure.CodeQueryTimeout) {
		busy := *failure.From(err)
		busy.Cause = session.ErrNotRun
		return false, &busy
	}
	_, rejected := errors.AsType[*session.Error](err)
	return rejected, err
}

// Workaround knows none, since Split knows every statement that cannot run in a transaction.
func (scriptServer) Workaround(*session.Error) history.Workaround { return history.NoWorkaround }

// ExplainWait has nothing to add, since SQLite does not say who has the file.
func (scriptServer) ExplainWait(context.Context, session.Session, error) error { return nil }

// InterruptMaintenance has nothing to do, since SQLite does no work in the background.
func (scriptServer) InterruptMaintenance(context.Context, session.Session) error { return nil }

// RollsBackWhole is always true, since every table is transactional.
func (scriptServer) RollsBackWhole(context.Context, session.Session) bool { return true }
