package bench

import (
	"fmt"
	"os"
	"testing"
	"time"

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

func BenchmarkTypeChange(b *testing.B) {
	server, rows := durable(b), rowCount(b)
	var online, plain widening
	for range 3 {
		database := newOrders(b, server, rows)
		online.measure(b, database, rows)
		dropOrders(b, database)
		database = newOrders(b, server, rows)
		plain.measure(b, database, rows, "--no-online-type-change")
		dropOrders(b, database)
	}
	heading(fmt.Sprintf("Int to BigInt, for a key of %d rows that %d refer to", rows, rows/4), "Measure", "Online", "Plain `ALTER`", "Ratio")
	stall, total := online.stall.median(), online.total.median()
	row("The longest write | %.3f s | %.3f s | %.3f", stall, plain.stall.median(), stall/plain.stall.median())
	row("Total time | %.2f s | %.2f s | %.2f", total, plain.total.median(), total/plain.total.median())
	row("Failed writes | %d of %d | %d of %d | ", online.failed, online.writes, plain.failed, plain.writes)
	assert.Zero(b, online.failed)
}

// BenchmarkTenfold has two peers on the same rows. Loading them is linear, and shows how fast the machine is at the time. Building
// one index concurrently is the least that any online change of a key must do, and shows what the disk alone does to a writer.
func BenchmarkTenfold(b *testing.B) {
	if os.Getenv("DBMIGRATE_BENCH_TENFOLD") == "" {
		b.Skip("set DBMIGRATE_BENCH_TENFOLD=1; it takes about 25 minutes")
	}
	server := durable(b)
	index := file(b, "index.sql", `COMMIT; CREATE UNIQUE INDEX CONCURRENTLY ON "Order" (id); BEGIN`)
	heading("The online change at ten times the rows",
		"Rows", "The longest wait for a lock", "The longest write", "The same beside one index's build", "Total time", "Its ratio to the load")
	for _, rows := range []int{rowCount(b), 10 * rowCount(b)} {
		var online widening
		var toLoad, besideIndex samples
		for run := range 3 {
			start := time.Now()
			database := newOrders(b, server, rows)
			load := time.Since(start).Seconds()
			online.measure(b, database, rows)
			toLoad.add(online.total[run] / load)
			book := orderBook{rows: rows}
			written := underWriter(b, database, book.round, func() { psql(b, server, database, index).output(b, database) })
			besideIndex.add(written.longest.Seconds())
			dropOrders(b, database)
		}
		row("%d | %.3f s | %.3f s | %.3f s | %.1f s | %.2f",
			rows, online.lockWait.median(), online.stall.median(), besideIndex.median(), online.total.median(), toLoad.median())
		b.Logf("%d rows: lock waits %.3f, writes %.3f, beside the index %.3f", rows, online.lockWait, online.stall, besideIndex)
		assert.Zero(b, online.failed)
	}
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

func dropOrders(b *testing.B, database string) {
	dbtest.Exec(b, database, `DROP TABLE "Refund", "Order"`)
}

func (w *widening) measure(b *testing.B, database string, rows int, flags ...string) {
	schema := file(b, "schema.prisma", fmt.Sprintf(orders, "BigInt"))
	book := orderBook{rows: rows}
	written := underWriter(b, database, book.round, func() { w.total.add(append(ours(schema), flags...).seconds(b, database)) })
	w.lockWait.add(written.lockWait)
	w.stall.add(written.longest.Seconds())
	w.writes, w.failed = w.writes+written.tried, w.failed+len(written.errors)
	if len(written.errors) > 0 {
		b.Log(flags, written.errors[0])
	}

	require.Equal(b, [][]string{book.totals()}, dbtest.Query(b, database, `SELECT * FROM
		(SELECT count(*), sum(visits) FROM "Order") o, (SELECT count(*), sum("orderId") FROM "Refund") r`), "a write was lost")
	require.Empty(b, dbtest.Query(b, database, leftovers))
	require.Contains(b, prisma(b, schema).output(b, database), "already in sync")
}
