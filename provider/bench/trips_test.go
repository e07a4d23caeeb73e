package bench

import (
	"bytes"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

const mostTrips = 20

func TestRoundTripsDoNotGrowWithTheSchema(t *testing.T) {
	trips := func(models int) (fresh, idle int64) {
		link, schema := newLink(t, dbtest.Postgres(t).NewDatabase(t), 0), generated(t, models)
		push := func() string {
			var sql, log bytes.Buffer
			require.Zero(t, cli.Run(t.Context(), []string{"push", "--url", link.url, "--schema", schema}, &sql, &log), &log)
			return sql.String()
		}
		require.Contains(t, push(), "CREATE TABLE")
		fresh = link.trips.Swap(0)
		require.Empty(t, push())
		return fresh, link.trips.Load()
	}
	smallFresh, smallIdle := trips(2)
	fresh, idle := trips(sizes[0])
	assert.LessOrEqual(t, max(fresh, idle), int64(mostTrips))
	assert.Equal(t, smallFresh, fresh)
	assert.Equal(t, smallIdle, idle)
}

func TestLinkCountsEveryRoundTrip(t *testing.T) {
	link := newLink(t, dbtest.Postgres(t).NewDatabase(t), 0)
	conn, err := pgconn.Connect(t.Context(), link.url+"?sslmode=disable")
	require.NoError(t, err)
	defer conn.Close(t.Context())
	assert.EqualValues(t, 4, link.trips.Swap(0), "TCP, the startup message, and two for SCRAM")

	require.NoError(t, conn.Exec(t.Context(), "SELECT 1; SELECT 2").Close())
	require.NoError(t, conn.ExecParams(t.Context(), "SELECT 3", nil, nil, nil, nil).Read().Err)
	assert.EqualValues(t, 2, link.trips.Load())
}

func BenchmarkRoundTrips(b *testing.B) {
	server := durable(b)
	heading("Round trips, and the time with 50 ms added to each", "Push", "Models", "Fresh", "Nothing to do")
	measure := func(name string, models int, push program) {
		link := newLink(b, server.NewDatabase(b), 50*time.Millisecond)
		fresh := push.seconds(b, link.url)
		freshTrips := link.trips.Swap(0)
		idle := push.seconds(b, link.url)
		row("%s | %d | %d in %.2f s | %d in %.2f s", name, models, freshTrips, fresh, link.trips.Load(), idle)
	}
	for _, models := range sizes {
		measure("dbmigrate", models, ours(generated(b, models)))
	}
}
