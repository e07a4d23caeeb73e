package migrate_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// The wait lasts an hour, and there is no third attempt. So the probes must see both the refusals and their end.
func TestProbesWaitForAPoolersServer(t *testing.T) {
	const reparenting = "target: shop.-.primary: primary is not serving, there may be a reparent operation in progress"
	for name, refusal := range map[string]dbtest.Refusal{
		"postgresql login": {Code: "XX000", Message: "Couldn't connect to compute node", AtLogin: true},
		"postgresql query": {Code: "XX000", Message: "(EDBHANDLEREXITED) DbHandler exited"},
		"mysql login":      {Code: "9002", Message: "Max connect failure while reaching hostgroup 1", AtLogin: true},
		"mysql query":      {Code: "1105", Message: reparenting},
	} {
		t.Run(name, func(t *testing.T) {
			provider, _, _ := strings.Cut(name, " ")
			url := dbtest.Postgres(t).NewDatabase(t)
			if provider == "mysql" {
				url = dbtest.MariaDB(t).NewDatabase(t)
			}
			pooler := dbtest.NewPooler(t, url, refusal)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			go func() {
				for pooler.Refused() < 5 && ctx.Err() == nil {
					time.Sleep(10 * time.Millisecond)
				}
				pooler.Wake()
			}()
			_, err := migration(t, settings.Settings{
				DatabaseURL: pooler.URL, SchemaText: strings.Replace(schema(""), "postgresql", provider, 1),
				Retry: settings.Retry{InitialDelay: "1h", Budget: "9h", MaxAttempts: new(2)},
			}, migrate.Options{}).Apply(ctx)
			require.NoError(t, err)
			assert.GreaterOrEqual(t, pooler.Refused(), 5)
		})
	}
}

func TestAScriptsOwnErrorIsNotAPoolers(t *testing.T) {
	for _, statement := range []string{
		`DO $$ BEGIN RAISE 'Max client connections reached' USING ERRCODE = 'XX000'; END $$`,
		`DO $$ BEGIN RAISE 'query_wait_timeout' USING ERRCODE = '08P01'; END $$`,
		`SELECT $1::int`,
	} {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, fstest.MapFS{"1_a/migration.sql": {Data: []byte(statement)}}))
		settings := settings.Settings{DatabaseURL: dbtest.Postgres(t).NewDatabase(t), MigrationsPath: folder}
		summary := migrate.Run(t.Context(), false, settings, migrate.Options{Clock: &skippingClock{}})
		assert.Equal(t, []any{migrate.Failed, 1}, []any{summary.Status, summary.Count}, statement)
	}
}
