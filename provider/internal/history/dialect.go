package history

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// Dialect is one kind of database. Its own methods do no I/O.
type Dialect interface {
	// Syntax is how the server reads SQL.
	Syntax() sqlscan.Dialect
	// Split starts to cut a script into statements. It leaves out those with which a dump would replace the history table.
	Split(script string, historyTable catalog.Name) Splitter
	// ScriptServer returns the way to run these migrations. They decide which schemas the deploy works in.
	ScriptServer(migrations []Migration) Server
	// Reviewer returns the way to tell what scripts would discard and block, for one review.
	Reviewer() scriptreview.Dialect
}

// Server is all that a deploy asks of a database.
type Server interface {
	Locker
	Tables
	Executor
}

// Locker takes the migration lock, which keeps out our other runs and the tool whose Lock is given.
type Locker interface {
	// TryLock is the first call in a transaction. It does not wait.
	TryLock(ctx context.Context, db session.Session, tool Lock) (bool, error)
	// KeepLock is called now and then on a session that does nothing but hold the lock. An error means that the lock is lost.
	KeepLock(ctx context.Context, db session.Session) error
	// Unlock is called once the transaction has ended, for a lock that outlasts it.
	Unlock(ctx context.Context, db session.Session, tool Lock)
}

// Tables finds and makes a history table, whatever its columns are. All but Describe are called in a transaction.
type Tables interface {
	// Describe returns what a ledger needs to write SQL for this database.
	Describe(ctx context.Context, db session.Session) (Database, error)
	// HasTable is the first call when the history is read, so it also runs the database's ResetSession.
	HasTable(ctx context.Context, db session.Session, table catalog.Name) (bool, error)
	// HasUserTables reports whether there are other tables where the migrations put theirs.
	HasUserTables(ctx context.Context, db session.Session, except catalog.Name) (bool, error)
	// CreateTable runs the table's DDL, and leaves a transaction open.
	CreateTable(ctx context.Context, db session.Session, table Table) error
	// AwaitWriters waits for the end of every other transaction that has written to the table.
	AwaitWriters(ctx context.Context, db session.Session, table catalog.Name) error
}

// Executor runs a script's statements. The settings that it is given are the statements by which the scripts so far
// have changed their session. The last may be one that LeavesState, which cannot be repeated.
type Executor interface {
	// BeforeTransaction returns the statements that give a new transaction its settings and its lock timeout.
	BeforeTransaction(settings []Statement) []string
	// AroundAlone does the same for one statement outside a transaction. It fails if the session cannot give it the settings.
	AroundAlone(traits session.Traits, settings []Statement, statement Statement) (before, after []string, err error)
	// ExecAlone runs a statement outside a transaction. It may give up a lock only if the deploy can reconnect.
	// With an error, undone says that the server rejected the statement and that nothing of it is left.
	ExecAlone(ctx context.Context, db session.Session, statement Statement, canReconnect bool) (undone bool, err error)
	// RollsBackWhole reports whether a rollback is known to undo all that a transaction has written.
	RollsBackWhole(ctx context.Context, db session.Session) bool
	// Workaround says how a statement that was rejected in a transaction could be run after all.
	Workaround(*session.Error) Workaround

	// ExplainWait names who is in the way, if err says that a transaction gave up a lock. Otherwise it returns nil.
	ExplainWait(ctx context.Context, db session.Session, err error) error
	// InterruptMaintenance is called before the attempt after that. It stops background work that holds tables, such as autovacuum.
	InterruptMaintenance(ctx context.Context, db session.Session) error
}

// Workaround is another way to group a script's statements.
type Workaround int

const (
	// NoWorkaround says that the rejection stands.
	NoWorkaround Workaround = iota
	// RunAlone runs the statement outside a transaction.
	RunAlone
	// CommitFirst commits the statements before it.
	CommitFirst
)

// Database is what a ledger needs to write SQL for one database.
type Database struct {
	Syntax sqlscan.Dialect
	// Schema is the one that the connection works in. On MySQL that is its database.
	Schema string
	// SchemaAssumed says that the URL names none, so that the server's search path may start with another.
	SchemaAssumed bool
	// Quote writes a name, and Literal writes a string that reads the same whatever a script has set.
	Quote, Literal func(string) string
	// ResetSession undoes a script's change of role or encoding, for the rest of a transaction.
	// The runner sends it before a ledger's SQL.
	ResetSession []string
	// Relock, where there is one, begins a transaction within a call. Its statements fail unless they get the migration lock,
	// and the table's RevisionQuery then gives the revision.
	Relock func(table Table, revision string) []string
}

// Qualified writes a table's name with its schema, so that no script's search path or USE can redirect it.
func (d Database) Qualified(table catalog.Name) string {
	return d.Quote(table.Namespace) + "." + d.Quote(table.Name)
}
