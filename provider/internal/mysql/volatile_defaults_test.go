package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

const withToken = `token String @unique @default(dbgenerated("(UUID())")) @db.Char(36)
luck Float? @default(dbgenerated("(RAND())"))
seen DateTime @default(dbgenerated("CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3)"))
last Int @default(7)`

func TestColumnWithAVolatileDefaultIsFilledWhereverThePushStops(t *testing.T) {
	onEachServer(t, func(t *testing.T, newDatabase func(testing.TB) pushtest.Database) {
		for stop, finished := 1, false; !finished; stop++ {
			d := newDatabase(t)
			db := d.Open(t)
			d.Converge(t, db, model(`seen DateTime @default(dbgenerated("CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3)"))`),
				push.Options{})
			d.Query(t, "INSERT INTO T VALUES (1, '2020-01-01'), (2, '2020-01-01')")
			sent, reviewed := 0, d.Reviewed(t, db, model(withToken), push.Options{})
			_, err := d.New(t, model(withToken), push.Options{}).
				Apply(t.Context(), intercepted{db, func(_ string, send func() error) error {
					err := send()
					if sent++; err == nil && sent == stop {
						return failure.New(failure.Transient, failure.CodeClosed, "the answer was lost")
					}
					return err
				}})
			if finished = sent < stop; finished {
				require.NoError(t, err)
			}
			d.Converge(t, db, model(withToken), reviewed)
			assert.Equal(t, [][]string{{"2", "2", "14", "2020"}},
				d.Query(t, "SELECT COUNT(DISTINCT token), COUNT(luck), SUM(last), MAX(YEAR(seen)) FROM T WHERE LENGTH(token) = 36"), stop)
			assert.NotContains(t, d.Query(t, "SHOW CREATE TABLE T")[0][1], "dbmigrate", stop)
		}
	})
}

func TestVolatileDefaultThatMySQLWouldRejectIsFoundFirst(t *testing.T) {
	const random = ` @default(dbgenerated("(RANDOM_BYTES(4))")) @db.VarBinary(4)`
	for before, after := range map[string]string{
		"c Int?":   "c Bytes?" + random,
		"c Bytes?": "c Bytes?" + random + "\nn Int @unique @default(autoincrement())",
	} {
		d := pushtest.MySQL(t)
		db := d.Open(t)
		d.Converge(t, db, model(before), push.Options{})
		requireRefusal(t, d, db, model(after)+"\nmodel New {\nid Int @id\n}", "column T.c cannot get the default (RANDOM_BYTES(4))")
		d.Converge(t, db, model(strings.Replace(after, `@default(dbgenerated("(RANDOM_BYTES(4))"))`, "", 1)), push.Options{})
		d.Converge(t, db, model(after), push.Options{})
	}
}
