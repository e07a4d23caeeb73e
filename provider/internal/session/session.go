// Package session is the one interface through which dialects reach a database.
// It is small enough for a socket and for an HTTP API that takes one statement a call.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// Session is a connection to one database. It is not safe for concurrent use.
//
// Each string given to it is exactly one statement. Statements run in order and stop at the first
// error; a transport that can send them in one round trip does. A statement that the server
// rejects gives an error with an *Error in its chain. Every error is classified (see package failure).
type Session interface {
	// Query runs statements that read. All their columns are text, and those that may return many
	// rows are SELECTs in a total order, so that a transport can fetch them in pages.
	Query(ctx context.Context, queries ...string) ([]Rows, error)
	// Exec runs statements and discards their rows.
	Exec(ctx context.Context, statements ...string) error

	Begin(ctx context.Context) error
	Commit(ctx context.Context) error
	Rollback(ctx context.Context) error

	// Close rolls back what is open and leaves nothing running on the server. It works, within a
	// short time of its own, even when ctx has ended.
	Close(ctx context.Context)
	Traits() Traits
}

// Traits are the ways in which transports differ.
type Traits struct {
	// Fork opens a second session to the same database. It is nil where there can be none.
	Fork func(ctx context.Context) (Session, error)
	// CopyFrom runs a COPY FROM STDIN and feeds it the rows. It is nil where the transport cannot do that.
	CopyFrom func(ctx context.Context, statement string, rows io.Reader) error
	// TryLockFile takes a lock that lasts across transactions, and does not wait for it. It is set only where the database
	// has no such lock of its own. It fails with errors.ErrUnsupported if the lock's file cannot be made.
	TryLockFile func() (release func(), locked bool, err error)
	// ExecWithLockTimeout runs a statement, and fails as the server's own lock timeout would once it has waited that long for a lock.
	// It is set where the transport can keep a shorter time than the server, as for MySQL, which counts in whole seconds.
	ExecWithLockTimeout func(ctx context.Context, timeout time.Duration, statement string) error
	// OpenInMemory opens an empty database for a dry run, where the transport can. There, a name in double quotes that matches no
	// column is an error, and not a string.
	OpenInMemory func(ctx context.Context) (Session, error)
	// Pipelines says that COMMIT and BEGIN may be among the statements of one call.
	Pipelines bool
	// Stateless says that no setting lasts from one statement to the next, outside a transaction.
	Stateless bool
	// Backend is the server's process, as the session was told at login. A pooler makes that up, since it has no one process to give.
	Backend string
}

// ErrNotRun is in the chain of an error that turned a statement away before it reached the database.
var ErrNotRun = errors.New("the statement was not run")

// Rows is one query's result. NULL reads as the empty string.
type Rows [][]string

// Error is the server's rejection of one statement. With it, Query also returns the results of
// the statements before that one.
type Error struct {
	// Index is the statement's place in the call.
	Index int
	// State is the SQLSTATE.
	State string
	// Number is MySQL's error number, or else 0.
	Number  int
	Message string
	// Position is the character of the statement that the server points at, from 1, or else 0.
	Position int
	// CopyLine is the line of a COPY's rows that the server points at, from 1, or else 0.
	CopyLine int
	// Routine is the function in PostgreSQL's source that reported the error. A pooler's own errors have none.
	Routine string
}

func (e *Error) Error() string {
	if e.Number != 0 {
		return fmt.Sprintf("%s (error %d)", e.Message, e.Number)
	}
	return e.Message + " (SQLSTATE " + e.State + ")"
}

// Rejection returns the server's objection to a statement, if err is one that no retry would cure.
func Rejection(err error) *Error {
	if rejected, ok := errors.AsType[*Error](err); ok && failure.From(err).Kind == failure.Permanent {
		return rejected
	}
	return nil
}
