package bench

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

const events = datasource + `
model Account {
  id Int @id
  %s
}

model Event {
  id        Int    @id @default(autoincrement())
  accountId Int
  token     String
  source    String%s
  %s
}
`

// change is an edit of the events schema.
type change struct {
	name                     string
	account, optional, event string
	// undo fails if the change was not made.
	undo string
	// reader is how long a transaction that has read the table stays open.
	reader time.Duration
}

var changes = []change{
	{name: "Build an index", optional: "?", event: "@@index([token])", undo: `DROP INDEX "Event_token_idx"`},
	{
		name: "Add a column behind a reader of 5 s", optional: "?", event: "note String?", undo: `ALTER TABLE "Event" DROP note`,
		reader: 5 * time.Second,
	},
	{
		name: "Add a foreign key", optional: "?", account: "events Event[]",
		event: "account Account @relation(fields: [accountId], references: [id])",
		undo:  `ALTER TABLE "Event" DROP CONSTRAINT "Event_accountId_fkey"`,
	},
	{name: "Make a column required", undo: `DO $$ BEGIN
		ASSERT (SELECT attnotnull FROM pg_attribute WHERE attrelid = '"Event"'::regclass AND attname = 'source');
		ALTER TABLE "Event" ALTER source DROP NOT NULL; END $$`},
}

func (c change) schema(b *testing.B) string {
	return file(b, "schema.prisma", fmt.Sprintf(events, c.account, c.optional, c.event))
}

func BenchmarkStall(b *testing.B) {
	database := durable(b).NewDatabase(b)
	ours(change{optional: "?"}.schema(b)).output(b, database)
	dbtest.Exec(b, database, `INSERT INTO "Account" SELECT generate_series(0, 9999);
		INSERT INTO "Event" ("accountId", token, source) SELECT n % 10000, md5(n::text), 'web' FROM generate_series(1, 2000000) n`)
	// Left to the server, these would fall into some runs and not others.
	dbtest.Exec(b, database, "VACUUM ANALYZE")
	dbtest.Exec(b, database, "CHECKPOINT")

	heading("The longest stall of a writer, on 2 million rows", "Change", "dbmigrate", "Prisma", "Ratio")
	for _, c := range changes {
		var mine, theirs samples
		for range 3 {
			mine.add(c.stall(b, ours(c.schema(b)), database))
			theirs.add(c.stall(b, prisma(b, c.schema(b)), database))
		}
		row("%s | %.3f s | %.3f s | %.2f", c.name, mine.median(), theirs.median(), mine.median()/theirs.median())
	}
}

// stall updates a row again and again while the push runs, and returns the seconds that the slowest
// update took. Prisma would take rows inserted between its two counts for NULLs.
func (c change) stall(b *testing.B, push program, database string) float64 {
	if c.reader > 0 {
		reader := connect(b, database)
		require.NoError(b, reader.Exec(b.Context(), `BEGIN; SELECT FROM "Event" LIMIT 1`).Close())
		time.AfterFunc(c.reader, func() { _ = reader.Close(context.Background()) })
	}
	update := func(w *writer) { w.write(`UPDATE "Event" SET source = 'app' WHERE id = 1`) }
	written := underWriter(b, database, update, func() { push.output(b, database) })
	require.Empty(b, written.errors)
	dbtest.Exec(b, database, c.undo)
	return written.longest.Seconds()
}
