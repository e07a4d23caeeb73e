// Package sqlite is the builtin engine's SQLite dialect. It lowers a schema to a catalog, inspects a
// live one, renders steps as SQL and counts the rows against them. The driver is in package file,
// so that a program which never opens a file need not link it.
package sqlite

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/execute"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// What a session must do beyond passing statements on.
const (
	// KeysOn and KeysOff take effect even in a transaction, where SQLite would ignore them.
	KeysOn  = "PRAGMA foreign_keys = ON"
	KeysOff = "PRAGMA foreign_keys = OFF"
	// Assertion starts a query that fails, with its first value as the message, if it returns a row.
	Assertion = "/* must return no row */ "
)

const (
	namespace = "main"
	// Under legacyOn, renaming a table leaves the views, triggers and keys that name it as they are.
	legacyOn  = "PRAGMA legacy_alter_table = ON"
	legacyOff = "PRAGMA legacy_alter_table = OFF"
)

// Dialect is SQLite.
type Dialect struct{}

var _ push.Dialect = Dialect{}

// server is the executor's way to a file.
type server struct{}

// Server implements push.Dialect.
func (Dialect) Server(*catalog.Database) execute.Server { return server{} }

// Observe has nothing to do: every transaction reads one snapshot.
func (server) Observe(context.Context, session.Session) error { return nil }

// Lock trades the new transaction for one with the file's write lock. A busy file is a transient error.
func (server) Lock(ctx context.Context, db session.Session) (bool, error) {
	err := db.Exec(ctx, "ROLLBACK", legacyOff, "BEGIN IMMEDIATE")
	return err == nil, err
}

// Release has nothing to do, since the lock ends with the transaction.
func (server) Release(context.Context, session.Session) error { return nil }

// Count implements execute.Server.
func (server) Count(ctx context.Context, db session.Session, guards []program.Guard) ([]int64, error) {
	return execute.CountPlainly(ctx, db, guards)
}

// Exec waits for nothing, since Lock keeps every writer out.
func (server) Exec(ctx context.Context, db session.Session, _ []catalog.Name, statements ...string) error {
	return db.Exec(ctx, statements...)
}

// ExplainWait has nothing to add, since SQLite does not say who has the file.
func (server) ExplainWait(_ context.Context, _ session.Session, _ []catalog.Name, err error) error {
	return err
}

// SequenceName is a name that no column's sequence has, as there are none.
func (Dialect) SequenceName(string, string) string { return "sqlite_sequence" }
