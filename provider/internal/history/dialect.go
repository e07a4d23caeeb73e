// Package history deploys a folder of versioned migrations as `prisma migrate deploy` does, with the
// same table, checksums and lock.
//
// A script runs as a series of steps, and most scripts are one step. A step is a transaction, with
// which the history row commits, or else a single statement that cannot be in one. So the row always
// says how far the script got, and only such a lone statement can have an unknown outcome.
package history

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// Dialect is one kind of database. Its methods that take a session are called in a transaction,
// unless they say otherwise.
type Dialect interface {
	// Syntax is how the server reads SQL.
	Syntax() sqlscan.Dialect
	// Split starts to cut a script into statements. Where DDL commits by itself, each is Alone.
	Split(script string) Splitter
	// Remedy says what would let a statement run that was rejected in a transaction.
	Remedy(*session.Error) Remedy

	// LockHistory reports whether a new transaction got Prisma's migration lock. It does not wait.
	LockHistory(ctx context.Context, db session.Session) (bool, error)
	// KeepLock is called now and then on a session that does nothing but hold the lock.
	KeepLock(ctx context.Context, db session.Session) error
	// UnlockHistory is called once that transaction has ended, for a lock that outlasts it.
	UnlockHistory(ctx context.Context, db session.Session)

	// ReadHistory changes nothing.
	ReadHistory(ctx context.Context, db session.Session) (State, error)
	// CountHistory counts the table's rows.
	CountHistory(ctx context.Context, db session.Session) (int, error)
	// SettleHistory waits for the end of any other transaction that has written to the table.
	SettleHistory(ctx context.Context, db session.Session) error
	// CreateHistory makes the table.
	CreateHistory(ctx context.Context, db session.Session) error
	// WriteHistory inserts rows that are New, and updates the others, whatever a script has set.
	WriteHistory(ctx context.Context, db session.Session, rows ...Row) error

	// Enter returns the statements that ready a transaction for a script, given the settings made so far.
	// Among those is the script's first statement that lingers.
	Enter(settings []Statement) []string
	// EnterAlone is Enter for one statement outside a transaction, and also returns what to run
	// after it. It does no I/O, and fails if the session cannot give the statement its settings.
	EnterAlone(db session.Session, settings []Statement, statement Statement) (before, after []string, err error)
}

// Undoer is a Dialect in which some lone statements are all or nothing.
type Undoer interface {
	// Undone reports whether a lone statement that the server rejected has left nothing behind.
	Undone(Statement, *session.Error) bool
	// Attempt runs a lone statement, and gives up a lock that keeps it waiting if that leaves it Undone.
	Attempt(ctx context.Context, db session.Session, statement Statement) error
	// Withdraw removes the row of a script of which nothing has run.
	Withdraw(ctx context.Context, db session.Session, row Row) error
}

// Yielder is a Dialect whose transactions give up a lock that keeps them waiting. Its methods are
// called outside a transaction.
type Yielder interface {
	// Explain names who is in the way, if err says that a lock was given up. Otherwise it returns nil.
	Explain(ctx context.Context, db session.Session, err error) error
	// MakeWay ends what would never let go of a lock for so short a wait.
	MakeWay(ctx context.Context, db session.Session) error
}

// Namespaced is a Dialect whose scripts may keep all their tables away from the history.
type Namespaced interface {
	// ForFolder returns the dialect that locks the namespaces in which the migrations put their tables.
	ForFolder(migrations []Migration) Dialect
	// FilledElsewhere reports whether the database has tables where the migrations put theirs.
	FilledElsewhere(ctx context.Context, db session.Session, migrations []Migration) (bool, error)
}

// Table is the name of the history's table.
const Table = "_prisma_migrations"

// State is what a database says of its history.
type State struct {
	// Exists says that it has the table, and Filled that it has others.
	Exists, Filled bool
	// Rows are in the order in which they were started.
	Rows []Row
}

// Row is a row of _prisma_migrations.
type Row struct {
	ID, Name, Checksum string
	// Logs is read only for a row that is neither finished nor rolled back.
	Logs                 string
	Finished, RolledBack bool
	// Steps is Prisma's applied_steps_count: 1 for a script that ran to its end. It is not read.
	Steps int
	// New says that the row has yet to be inserted.
	New bool
}

// Remedy is a way around a rejection.
type Remedy int

// The remedies: none, to run the statement outside a transaction, or to commit those before it.
const (
	NoRemedy Remedy = iota
	RunAlone
	CommitFirst
)
