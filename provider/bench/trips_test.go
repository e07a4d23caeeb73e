package bench

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

// The larger schema takes more than one transaction.
func TestRoundTripsStayFew(t *testing.T) {
	for _, models := range []int{2, sizes[1]} {
		link, schema := newLink(t, dbtest.Postgres(t).NewDatabase(t), 0), generated(t, models)
		push := func() string {
			var sql, log bytes.Buffer
			require.Zero(t, cli.Run(t.Context(), []string{"push", "--url", link.url, "--schema", schema}, &sql, &log), &log)
			assert.LessOrEqual(t, link.trips.Swap(0), int64(20), "%d models", models)
			return sql.String()
		}
		assert.Equal(t, models, strings.Count(push(), "CREATE TABLE"))
		assert.Empty(t, push())
	}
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
	heading("Round trips, and the time with 50 ms added to each", "Models", "Fresh push", "Nothing to do")
	for _, models := range sizes {
		link, push := newLink(b, server.NewDatabase(b), 50*time.Millisecond), ours(generated(b, models))
		fresh := push.seconds(b, link.url)
		freshTrips := link.trips.Swap(0)
		idle := push.seconds(b, link.url)
		row("%d | %d in %.2f s | %d in %.2f s", models, freshTrips, fresh, link.trips.Load(), idle)
	}
}
