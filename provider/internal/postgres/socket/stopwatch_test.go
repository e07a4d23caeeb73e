package socket_test

import (
	"testing"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachStatementOfAPipelineIsTimedAsItEnds(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	other, db := pushtest.OpenPostgres(t, url), pushtest.OpenPostgres(t, url)
	require.NoError(t, other.Exec(t.Context(), "SELECT pg_advisory_lock(1)"))
	var ended []string
	// The last statement cannot end before the one before it has been seen to.
	timed := session.WithStopwatch(t.Context(), func(statement string, _ time.Duration) {
		if ended = append(ended, statement); statement == "SELECT 1" {
			other.Close(t.Context())
		}
	})
	statements := []string{"SET lock_timeout = '1min'", "SELECT 1", "SELECT pg_advisory_xact_lock(1)"}
	require.NoError(t, db.Exec(timed, statements...))
	assert.Equal(t, statements, ended)
}
