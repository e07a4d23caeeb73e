package file

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	lib "modernc.org/sqlite/lib"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlite"
)

const memory = ":memory:"

// connection is a session on one connection.
type connection struct {
	path string
	pool *sql.DB
	conn *sql.Conn
}

func open(ctx context.Context, path, dsn string, setup ...string) (session.Session, error) {
	pool, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	c := &connection{path: path, pool: pool}
	if c.conn, err = pool.Conn(ctx); err != nil {
		_ = pool.Close()
		return nil, c.classify(ctx, err, 0)
	}
	if err := c.Exec(ctx, append(setup, sqlite.KeysOn)...); err != nil {
		c.Close(ctx)
		return nil, err
	}
	return c, nil
}

func (c *connection) openInMemory(ctx context.Context) (session.Session, error) {
	empty, err := open(ctx, c.path, memory)
	if err != nil {
		return nil, err
	}
	if err := empty.(*connection).configure(lib.SQLITE_DBCONFIG_DQS_DML, false); err != nil {
		empty.Close(ctx)
		return nil, err
	}
	return empty, nil
}

func (c *connection) Query(ctx context.Context, queries ...string) ([]session.Rows, error) {
	var results []session.Rows
	for i, query := range queries {
		rows, err := c.query(ctx, query)
		if err != nil {
			return results, c.classify(ctx, err, i)
		}
		results = append(results, rows)
	}
	return results, nil
}

// text reads any value. The driver parses the text of a DATETIME column, which gets SQLite's spelling back.
type text struct{ sql.NullString }

func (t *text) Scan(value any) error {
	if at, parsed := value.(time.Time); parsed {
		value = at.UTC().Format("2006-01-02 15:04:05.999")
	}
	return t.NullString.Scan(value)
}

func (c *connection) query(ctx context.Context, query string) (session.Rows, error) {
	rows, err := c.conn.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values, targets := make([]text, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	var result session.Rows
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = value.String
		}
		result = append(result, row)
	}
	return result, rows.Err()
}

func (c *connection) Exec(ctx context.Context, statements ...string) error {
	stopwatch := session.StartStopwatch(ctx)
	for i, statement := range statements {
		if err := c.exec(ctx, statement); err != nil {
			return c.classify(ctx, err, i)
		}
		stopwatch.Lap(statement)
	}
	return nil
}

func (c *connection) exec(ctx context.Context, statement string) error {
	switch {
	case statement == sqlite.KeysOn, statement == sqlite.KeysOff:
		return c.configure(lib.SQLITE_DBCONFIG_ENABLE_FKEY, statement == sqlite.KeysOn)
	case strings.HasPrefix(statement, sqlite.Assertion):
		rows, err := c.query(ctx, statement)
		if len(rows) > 0 {
			return errors.New(rows.Value())
		}
		return err
	}
	_, err := c.conn.ExecContext(ctx, statement)
	return err
}

func (c *connection) Begin(ctx context.Context) error { return c.Exec(ctx, "BEGIN") }

func (c *connection) Commit(ctx context.Context) error { return c.Exec(ctx, "COMMIT") }

func (c *connection) Rollback(ctx context.Context) error {
	return c.Exec(context.WithoutCancel(ctx), "ROLLBACK")
}

// Close relies on SQLite, which rolls back what is open.
func (c *connection) Close(context.Context) {
	_ = c.conn.Close()
	_ = c.pool.Close()
}

func (c *connection) Traits() session.Traits {
	return session.Traits{TryLockFile: c.tryLockFile, OpenInMemory: c.openInMemory}
}
