package socket

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const (
	closeTimeout = 3 * time.Second
	// A statement longer than this goes as a simple query, which the driver copies once. It copies a pipeline twice.
	longStatement = 1 << 20
)

// Session sends each call as one pipeline of unnamed statements: one round trip, with nothing
// prepared for a pooler to trip over. Outside a transaction a call is one transaction of its own,
// so a statement that cannot be in one must be alone in its call.
type Session struct {
	database *Database
	conn     *pgconn.PgConn
	address  string
}

var _ session.Session = (*Session)(nil)

// Traits implements session.Session.
func (s *Session) Traits() session.Traits {
	backend := strconv.FormatUint(uint64(s.conn.PID()), 10)
	return session.Traits{Fork: s.database.Connect, CopyFrom: s.copyFrom, Pipelines: true, Backend: backend}
}

// Query implements session.Session.
func (s *Session) Query(ctx context.Context, queries ...string) ([]session.Rows, error) {
	results := make([]session.Rows, len(queries))
	done, err := s.send(ctx, queries, func(index int, values [][]byte) {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = string(value)
		}
		results[index] = append(results[index], row)
	})
	return results[:done], err
}

// Exec implements session.Session.
func (s *Session) Exec(ctx context.Context, statements ...string) error {
	if len(statements) == 1 && len(statements[0]) > longStatement && !strings.Contains(statements[0], "\x00") {
		stopwatch := session.StartStopwatch(ctx)
		if err := s.conn.Exec(ctx, statements[0]).Close(); err != nil {
			return statementFailure(s.address, err, 0)
		}
		stopwatch.Lap(statements[0])
		return nil
	}
	_, err := s.send(ctx, statements, func(int, [][]byte) {})
	return err
}

// send returns how many statements succeeded. pgconn reads in the background while a long write
// is blocked, so no number of statements can deadlock it.
func (s *Session) send(ctx context.Context, statements []string, row func(index int, values [][]byte)) (done int, err error) {
	if len(statements) == 0 {
		return 0, nil
	}
	for _, statement := range statements {
		if strings.Contains(statement, "\x00") {
			return 0, failure.New(failure.Permanent, "", "PostgreSQL can't take the NUL character in %q", statement)
		}
	}
	pipeline, stopwatch := s.conn.StartPipeline(ctx), session.StartStopwatch(ctx)
	for i, statement := range statements {
		pipeline.SendQueryParams(statement, nil, nil, nil, nil)
		if stopwatch != nil && i < len(statements)-1 && !takesNoTime(statement) {
			// The server would otherwise keep its answers until the last statement has ended.
			pipeline.SendFlushRequest()
		}
	}
	for err = pipeline.Sync(); err == nil && done < len(statements); {
		if err = readResult(pipeline, func(values [][]byte) { row(done, values) }); err != nil {
			break
		}
		if takesNoTime(statements[done]) {
			stopwatch.Skip(statements[done])
		} else {
			stopwatch.Lap(statements[done])
		}
		done++
	}
	if err = cmp.Or(err, pipeline.Close()); err != nil {
		// A deferred check fails after the last statement has succeeded, and is laid to that one.
		done = min(done, len(statements)-1)
		return done, statementFailure(s.address, err, done)
	}
	return done, nil
}

// takesNoTime reports a statement whose answer may wait for the next one's. A packet for each would slow a call of many.
func takesNoTime(statement string) bool {
	return strings.HasPrefix(statement, "SET LOCAL ") || strings.HasPrefix(statement, "BEGIN") || strings.HasPrefix(statement, "SELECT 1 / ")
}

func readResult(pipeline *pgconn.Pipeline, row func(values [][]byte)) error {
	next, err := pipeline.GetResults()
	if result, has := next.(*pgconn.ResultReader); has && err == nil {
		for result.NextRow() {
			row(result.Values())
		}
		_, err = result.Close()
	}
	return err
}

// Begin implements session.Session.
func (s *Session) Begin(ctx context.Context) error { return s.Exec(ctx, "BEGIN") }

// Commit implements session.Session.
func (s *Session) Commit(ctx context.Context) error {
	// The server would roll back, and call that a success.
	if s.conn.TxStatus() == 'E' {
		return failure.New(failure.Permanent, "", "can't commit a transaction in which a statement failed")
	}
	return s.Exec(ctx, "COMMIT")
}

// Rollback implements session.Session.
func (s *Session) Rollback(ctx context.Context) error {
	// The server would log a warning.
	if s.conn.TxStatus() == 'I' {
		return nil
	}
	return s.Exec(ctx, "ROLLBACK")
}

// Close implements session.Session.
func (s *Session) Close(ctx context.Context) {
	// pgconn cancels a broken connection's statement in the background. That is waited for only
	// if the process may be about to end: otherwise it would hold up the next attempt.
	if s.conn.IsClosed() && ctx.Err() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	// Leaving would roll back too, but the locks would outlast this call.
	_ = s.Rollback(ctx)
	_ = s.conn.Close(ctx)
	select {
	case <-s.conn.CleanupDone():
	case <-ctx.Done():
	}
}
