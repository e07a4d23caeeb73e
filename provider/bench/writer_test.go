package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rowCount is the size of the table that is written to.
func rowCount(b *testing.B) int {
	rows, err := strconv.Atoi(cmp.Or(os.Getenv("DBMIGRATE_BENCH_ROWS"), "2000000"))
	require.NoError(b, err)
	return rows
}

// writer stands for the application, and keeps its own account of what it met.
type writer struct {
	conn    *pgconn.PgConn
	longest time.Duration
	// lockWait is the longest wait for a lock that another session saw, in seconds.
	lockWait float64
	tried    int
	errors   []error
}

// write runs a statement, reports whether it succeeded, and leaves 2 ms before the next.
func (w *writer) write(format string, values ...any) bool {
	defer time.Sleep(2 * time.Millisecond)
	start := time.Now()
	err := w.conn.Exec(context.Background(), fmt.Sprintf(format, values...)).Close()
	w.longest, w.tried = max(w.longest, time.Since(start)), w.tried+1
	if err != nil {
		w.errors = append(w.errors, err)
	}
	return err == nil
}

// underWriter does some work while a round of writes is repeated.
func underWriter(b *testing.B, database string, round func(*writer), work func()) *writer {
	running, stop := context.WithCancel(b.Context())
	defer stop()
	w, watcher := &writer{conn: connect(b, database)}, connect(b, database)
	// A commit's wait for the disk is not the work's doing.
	require.NoError(b, w.conn.Exec(b.Context(), "SET synchronous_commit = off").Close())
	var beside sync.WaitGroup
	backend := w.conn.PID()
	beside.Go(func() { w.lockWait = longestLockWait(running, b, watcher, backend) })
	beside.Go(func() {
		for running.Err() == nil {
			round(w)
		}
	})
	work()
	stop()
	beside.Wait()
	require.NoError(b, errors.Join(w.conn.Close(b.Context()), watcher.Close(b.Context())))
	return w
}

// longestLockWait looks at a backend every 5 ms, and returns seconds.
func longestLockWait(running context.Context, b *testing.B, watcher *pgconn.PgConn, backend uint32) (longest float64) {
	query := fmt.Sprintf("SELECT coalesce(max(extract(epoch FROM clock_timestamp() - waitstart)), 0) FROM pg_locks WHERE pid = %d", backend)
	for ; running.Err() == nil; time.Sleep(5 * time.Millisecond) {
		results, err := watcher.Exec(b.Context(), query).ReadAll()
		if !assert.NoError(b, err) {
			break
		}
		wait, err := strconv.ParseFloat(string(results[0].Rows[0][0]), 64)
		assert.NoError(b, err)
		longest = max(longest, wait)
	}
	return longest
}

func connect(b *testing.B, database string) *pgconn.PgConn {
	conn, err := pgconn.Connect(b.Context(), database)
	require.NoError(b, err)
	return conn
}
