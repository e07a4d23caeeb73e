package socket

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const closeTimeout = 3 * time.Second

// Session is one connection. Outside a transaction, each statement commits by itself.
type Session struct {
	database *Database
	// pool only ever holds conn.
	pool *sql.DB
	conn *sql.Conn
	// label names a lock that the connection holds, by which another can find it. Its number would
	// not do: after a failover or through a proxy, that may be one of the application's.
	label string
	// watcher is the second connection of execWithLockTimeout, once a statement has needed it.
	watcher *Session
}

var _ session.Session = (*Session)(nil)

// Traits implements session.Session.
func (s *Session) Traits() session.Traits {
	return session.Traits{Fork: s.database.Connect, ExecWithLockTimeout: s.execWithLockTimeout}
}

// Query implements session.Session.
func (s *Session) Query(ctx context.Context, queries ...string) ([]session.Rows, error) {
	results := make([]session.Rows, 0, len(queries))
	for i, query := range queries {
		rows, err := s.query(ctx, query)
		if err != nil {
			return results, s.failed(ctx, err, i)
		}
		results = append(results, rows)
	}
	return results, nil
}

func (s *Session) query(ctx context.Context, query string) (session.Rows, error) {
	rows, err := s.conn.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return session.ReadRows(rows)
}

// Exec implements session.Session.
func (s *Session) Exec(ctx context.Context, statements ...string) error {
	stopwatch := session.StartStopwatch(ctx)
	for i, statement := range statements {
		if _, err := s.conn.ExecContext(ctx, statement); err != nil {
			return s.failed(ctx, err, i)
		}
		stopwatch.Lap(statement)
	}
	return nil
}

func (s *Session) failed(ctx context.Context, err error, index int) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) && s.label != "" {
		s.kill(ctx)
	}
	return statementFailure(s.database.config.Addr, err, index)
}

// kill ends the connection on the server. The driver only hangs up, which a statement outlives.
func (s *Session) kill(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	holder := "SELECT IS_USED_LOCK('" + s.label + "')"
	gone := "SELECT GET_LOCK('" + s.label + "', 2)"
	s.label = ""
	other, err := s.database.login(ctx, "", s.database.config.DialFunc)
	if err != nil {
		return
	}
	defer other.Close(ctx)
	if id, err := session.SelectValue(ctx, other, holder); err == nil && id != "" {
		_ = other.Exec(ctx, "KILL "+id, gone)
	}
}

// Begin implements session.Session.
func (s *Session) Begin(ctx context.Context) error { return s.Exec(ctx, "START TRANSACTION") }

// Commit implements session.Session.
func (s *Session) Commit(ctx context.Context) error { return s.Exec(ctx, "COMMIT") }

// Rollback implements session.Session.
func (s *Session) Rollback(ctx context.Context) error { return s.Exec(ctx, "ROLLBACK") }

// Close implements session.Session.
func (s *Session) Close(ctx context.Context) {
	if s.label != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
		defer cancel()
		// Leaving would do the same, but the locks would outlast this call.
		s.label = ""
		_ = s.Exec(ctx, "ROLLBACK", "DO RELEASE_ALL_LOCKS()")
	}
	if s.watcher != nil {
		s.watcher.Close(ctx)
	}
	_ = s.conn.Close()
	_ = s.pool.Close()
}
