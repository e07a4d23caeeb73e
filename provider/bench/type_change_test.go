package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

const orders = datasource + `
model Order {
  id      %[1]s @id @default(autoincrement())
  note    String
  visits  Int
  refunds Refund[]
}

model Refund {
  id      Int @id @default(autoincrement())
  orderId %[1]s
  order   Order @relation(fields: [orderId], references: [id])

  @@index([orderId])
}
`

// leftovers lists whatever has one of our names.
const leftovers = `SELECT name FROM (SELECT attname FROM pg_attribute UNION ALL SELECT relname FROM pg_class
	UNION ALL SELECT tgname FROM pg_trigger UNION ALL SELECT proname FROM pg_proc UNION ALL SELECT conname FROM pg_constraint
	UNION ALL SELECT typname FROM pg_type) objects (name) WHERE name LIKE '%dbmigrate%'`

func orderCount(b *testing.B) int {
	rows, err := strconv.Atoi(cmp.Or(os.Getenv("DBMIGRATE_BENCH_ROWS"), "2000000"))
	require.NoError(b, err)
	return rows
}

func BenchmarkTypeChange(b *testing.B) {
	server, rows := durable(b), orderCount(b)
	var online, plain widening
	for range 3 {
		online.measure(b, newOrders(b, server, rows), rows)
		plain.measure(b, newOrders(b, server, rows), rows, "--no-online-type-change")
	}
	heading(fmt.Sprintf("Int to BigInt, for a key of %d rows that %d refer to", rows, rows/4), "Measure", "Online", "Plain `ALTER`", "Ratio")
	stall, total := online.stall.median(), online.total.median()
	row("The longest write | %.3f s | %.3f s | %.3f", stall, plain.stall.median(), stall/plain.stall.median())
	row("Total time | %.2f s | %.2f s | %.2f", total, plain.total.median(), total/plain.total.median())
	row("Failed writes | %d of %d | %d of %d | ", online.failed, online.writes, plain.failed, plain.writes)
	assert.Zero(b, online.failed)
}

// BenchmarkTenfold tells the stall that the change causes from that of the disk, for which a writer of a larger table waits more.
func BenchmarkTenfold(b *testing.B) {
	if os.Getenv("DBMIGRATE_BENCH_TENFOLD") == "" {
		b.Skip("set DBMIGRATE_BENCH_TENFOLD=1; it takes about 15 minutes")
	}
	rows := orderCount(b)
	heading("The online change at ten times the rows",
		"Server", "Rows", "The longest write", "The longest wait for a lock", "Total time", "Its ratio to loading the rows")
	grow := func(name string, server *dbtest.Server) {
		for _, size := range []struct{ rows, runs int }{{rows, 3}, {10 * rows, 1}} {
			var online widening
			// The load is linear, and shows how fast the machine is at the time.
			var toLoad samples
			for run := range size.runs {
				start := time.Now()
				database := newOrders(b, server, size.rows)
				load := time.Since(start).Seconds()
				online.measure(b, database, size.rows)
				toLoad.add(online.total[run] / load)
			}
			row("%s | %d | %.3f s | %.3f s | %.1f s | %.2f",
				name, size.rows, online.stall.median(), online.lockWait.median(), online.total.median(), toLoad.median())
			assert.Zero(b, online.failed)
		}
	}
	// An order takes about 300 bytes, with its refund, its second version and its index entries.
	cache := fmt.Sprintf("shared_buffers=%dkB", 10*rows*300/1024)
	grow("Tables in memory, no `fsync`", dbtest.PrivatePostgres(b, dbtest.Options{Settings: []string{cache}}))
	grow("Default settings", durable(b))
}

// widening is what is measured of one way to change the key.
type widening struct {
	stall, lockWait, total samples
	writes, failed         int
}

func newOrders(b *testing.B, server *dbtest.Server, rows int) string {
	database := server.NewDatabase(b)
	ours(file(b, "schema.prisma", fmt.Sprintf(orders, "Int"))).output(b, database)
	// The role skips the foreign key's check of each row, which would take longer than what is measured.
	dbtest.Exec(b, database, fmt.Sprintf(`SET session_replication_role = replica;
		INSERT INTO "Order" (note, visits) SELECT md5(n::text), 0 FROM generate_series(1, %[1]d) n;
		INSERT INTO "Refund" ("orderId") SELECT generate_series(4, %[1]d, 4)`, rows))
	dbtest.Exec(b, database, "VACUUM ANALYZE")
	dbtest.Exec(b, database, "CHECKPOINT")
	return database
}

func (w *widening) measure(b *testing.B, database string, rows int, flags ...string) {
	schema := file(b, "schema.prisma", fmt.Sprintf(orders, "BigInt"))
	running, stop := context.WithCancel(b.Context())
	defer stop()
	writer := connect(b, database)
	// A wait for the disk is not a wait for a lock.
	require.NoError(b, writer.Exec(b.Context(), "SET synchronous_commit = off").Close())
	done, waited, watcher, backend := make(chan orderWrites, 1), make(chan float64, 1), connect(b, database), writer.PID()
	go func() { waited <- longestLockWait(running, b, watcher, backend) }()
	go func() {
		done <- writeOrders(running, rows, func(sql string) error { return writer.Exec(b.Context(), sql).Close() })
	}()
	w.total.add(append(ours(schema), flags...).seconds(b, database))
	stop()
	written := <-done
	w.lockWait.add(<-waited)
	require.NoError(b, errors.Join(writer.Close(b.Context()), watcher.Close(b.Context())))
	w.stall.add(written.longest.Seconds())
	w.writes, w.failed = w.writes+written.tried, w.failed+len(written.errors)
	if len(written.errors) > 0 {
		b.Log(flags, written.errors[0])
	}

	require.Equal(b, [][]string{written.totals(rows)}, dbtest.Query(b, database, `SELECT * FROM
		(SELECT count(*), sum(visits) FROM "Order") o, (SELECT count(*), sum("orderId") FROM "Refund") r`), "a write was lost")
	require.Empty(b, dbtest.Query(b, database, leftovers))
	require.Contains(b, prisma(b, schema).output(b, database), "already in sync")
	dbtest.Exec(b, database, `DROP TABLE "Refund", "Order"`)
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
	tried   int
	errors  []error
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
