package bench

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

const (
	people    = datasource + "\nmodel Person {\n  id Int @id\n  name String\n  visits Int\n  %s\n}\n"
	firstName = "split_part(name, ' ', 1)"
)

func BenchmarkBackfill(b *testing.B) {
	server, rows := durable(b), rowCount(b)
	backfill := append(ours(file(b, "schema.prisma", fmt.Sprintf(people, "first String"))),
		"--phase", "expand", "--backfill", "Person.first="+firstName)
	update := file(b, "update.sql", `UPDATE "Person" SET first = `+firstName)
	var mine, plain, small filling
	for range 3 {
		mine.measure(b, backfill, newPeople(b, server, rows), rows)
		database := newPeople(b, server, rows)
		// In the update's transaction, this would lock the whole table.
		dbtest.Exec(b, database, `ALTER TABLE "Person" ADD first text`)
		plain.measure(b, psql(b, server, database, update), database, rows)
		small.measure(b, backfill, newPeople(b, server, rows/10), rows/10)
	}
	heading(fmt.Sprintf("A backfill of %d rows under a writer", rows), "Measure", "dbmigrate", "One `UPDATE`", "Ratio")
	row("The longest write | %.3f s | %.3f s | %.3f", mine.stall.median(), plain.stall.median(), mine.stall.median()/plain.stall.median())
	row("Total time | %.2f s | %.2f s | %.2f", mine.total.median(), plain.total.median(), mine.total.median()/plain.total.median())
	heading("Its peak memory", fmt.Sprintf("%d rows", rows/10), fmt.Sprintf("%d rows", rows), "Growth")
	row("%.0f MB | %.0f MB | %.2f times", small.peak.median(), mine.peak.median(), mine.peak.median()/small.peak.median())
}

// newPeople gives each run a table of its own, since a backfill leaves a dead version of every row.
func newPeople(b *testing.B, server *dbtest.Server, rows int) string {
	database := server.NewDatabase(b)
	ours(file(b, "schema.prisma", fmt.Sprintf(people, ""))).output(b, database)
	dbtest.Exec(b, database, fmt.Sprintf(`INSERT INTO "Person" SELECT n, md5(n::text) || ' ' || n, 0 FROM generate_series(1, %d) n`, rows))
	dbtest.Exec(b, database, "VACUUM ANALYZE")
	dbtest.Exec(b, database, "CHECKPOINT")
	return database
}

// filling is what is measured of one way to fill the column.
type filling struct{ stall, total, peak samples }

// measure has a writer update a random row every 2 ms. One fixed row would meet only one of the batches.
func (f *filling) measure(b *testing.B, fill program, database string, rows int) {
	visit := func(w *writer) { w.write(`UPDATE "Person" SET visits = visits + 1 WHERE id = %d`, 1+rand.IntN(rows)) }
	written := underWriter(b, database, visit, func() {
		seconds, megabytes := fill.usage(b, database)
		f.total.add(seconds)
		f.peak.add(megabytes)
	})
	require.Empty(b, written.errors)
	f.stall.add(written.longest.Seconds())
	require.Empty(b, dbtest.Query(b, database, `SELECT id FROM "Person" WHERE first IS DISTINCT FROM `+firstName+` LIMIT 1`))
	dbtest.Exec(b, database, `DROP TABLE "Person"`)
}
