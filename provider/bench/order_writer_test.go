package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// underWriter does some work while orders are written.
func underWriter(b *testing.B, database string, rows int, work func()) orderWrites {
	running, stop := context.WithCancel(b.Context())
	defer stop()
	writer, watcher := connect(b, database), connect(b, database)
	// A commit's wait for the disk is not the change's doing.
	require.NoError(b, writer.Exec(b.Context(), "SET synchronous_commit = off").Close())
	done, waited, backend := make(chan orderWrites, 1), make(chan float64, 1), writer.PID()
	go func() { waited <- longestLockWait(running, b, watcher, backend) }()
	go func() {
		done <- writeOrders(running, rows, func(sql string) error { return writer.Exec(b.Context(), sql).Close() })
	}()
	work()
	stop()
	written := <-done
	written.lockWait = <-waited
	require.NoError(b, errors.Join(writer.Close(b.Context()), watcher.Close(b.Context())))
	return written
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

// orderWrites is a writer's own account of what it did.
type orderWrites struct {
	longest time.Duration
	// lockWait is the longest wait for a lock that another session saw, in seconds.
	lockWait float64
	tried    int
	errors   []error
	// These are what its successful writes added to the counts and sums of the two tables.
	orders, visits, refunds, references int
}

// writeOrders inserts into and updates each table in turn, with 2 ms between two writes.
func writeOrders(running context.Context, rows int, exec func(string) error) (w orderWrites) {
	write := func(total *int, by int, format string, values ...any) bool {
		defer time.Sleep(2 * time.Millisecond)
		start := time.Now()
		err := exec(fmt.Sprintf(format, values...))
		w.longest, w.tried = max(w.longest, time.Since(start)), w.tried+1
		if err != nil {
			w.errors = append(w.errors, err)
			return false
		}
		*total += by
		return true
	}
	for running.Err() == nil {
		order := 1 + rand.IntN(rows)
		write(&w.orders, 1, `INSERT INTO "Order" (note, visits) VALUES ('new', 0)`)
		write(&w.visits, 1, `UPDATE "Order" SET visits = visits + 1 WHERE id = %d`, 1+rand.IntN(rows))
		if write(&w.refunds, 1, `INSERT INTO "Refund" ("orderId") VALUES (%d)`, order) {
			w.references += order
		}
		// This changes the very column that is being copied. The first half of the refunds have room to move up.
		write(&w.references, 1, `UPDATE "Refund" SET "orderId" = "orderId" + 1 WHERE id = %d`, 1+rand.IntN(rows/8))
	}
	return w
}

func (w orderWrites) totals(rows int) []string {
	refunds := rows / 4
	return []string{
		strconv.Itoa(rows + w.orders), strconv.Itoa(w.visits),
		strconv.Itoa(refunds + w.refunds), strconv.Itoa(2*refunds*(refunds+1) + w.references),
	}
}
