package postgres_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

func TestAnIndexThatNeedsTheSearchPathLeavesNoSettingInAPool(t *testing.T) {
	t.Parallel()
	server := dbtest.Postgres(t)
	name := server.NewName()
	dbtest.Exec(t, server.URL("postgres"), "CREATE DATABASE "+name)
	direct, pooled := server.URL(name), server.PgBouncer(t, name, 2)
	dbtest.Exec(t, direct, `CREATE SCHEMA app; CREATE EXTENSION pg_trgm SCHEMA app;
		CREATE TABLE app."Big" (id int PRIMARY KEY, pad text NOT NULL) WITH (fillfactor = 10);
		INSERT INTO app."Big" SELECT n, repeat('x', 700) FROM generate_series(1, 600) n`)
	for url, concurrent := range map[string]int{direct: 2, pooled: 1} {
		settings := settings.Settings{DatabaseURL: url + "?schema=app", SchemaText: `datasource db {
  provider = "postgresql"
}
model Big {
  id Int @id
  pad String
  @@index([pad], map: "plain")
  @@index([pad(ops: raw("gin_trgm_ops"))], type: Gin, map: "trigrams")
}`}
		source, err := source.Load(settings)
		require.NoError(t, err)
		migration, err := migrate.New(settings, source, migrate.Options{})
		require.NoError(t, err)
		outcome, err := migration.Apply(t.Context())
		require.NoError(t, err)
		assert.Equal(t, concurrent, strings.Count(strings.Join(outcome.Statements, "\n"), "CONCURRENTLY"))
		assert.Empty(t, dbtest.Query(t, pooled,
			"SELECT name FROM pg_settings WHERE source = 'session' AND name IN ('search_path', 'client_connection_check_interval')"))
		dbtest.Exec(t, direct, "DROP INDEX app.plain, app.trigrams")
	}
}
