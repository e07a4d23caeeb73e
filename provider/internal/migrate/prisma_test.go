package migrate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
)

// withPrisma applies the settings with the real Prisma 6, unless they name another command.
func withPrisma(t *testing.T, settings migrate.Settings, seen *reporter) (migrate.Outcome, error) {
	settings.Engine = migrate.Prisma
	if settings.PrismaCommand == nil {
		settings.PrismaCommand = prismatest.Command(t)
	}
	source, err := migrate.Load(settings)
	require.NoError(t, err)
	m, err := migrate.New(settings, source, migrate.Options{Reporter: seen})
	require.NoError(t, err)
	return m.Apply(t.Context())
}

// The wait lasts an hour, so only a probe can get the push done.
func TestRealPrismaOutlastsAColdStartAndRefusesALoss(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t).NewDatabase(t)
	proxy := dbtest.NewProxy(t, url)
	proxy.Sleep(dbtest.Refuse)
	seen := &reporter{onStatus: func(line string) {
		if strings.HasPrefix(line, "P1001") {
			proxy.Wake()
		}
	}}
	settings := migrate.Settings{
		DatabaseURL: proxy.URL, SchemaText: schema("name String"),
		Retry: migrate.Retry{InitialDelay: "1h", MaxDelay: "1h", Budget: "9h"},
	}
	outcome, err := withPrisma(t, settings, seen)
	require.NoError(t, err)
	assert.Equal(t, 2, outcome.Record.Count)

	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'Ada')`)
	settings.SchemaText = schema("")
	outcome, err = withPrisma(t, settings, &reporter{})
	require.ErrorContains(t, err, "drop the column `name`")
	assert.Equal(t, failure.Forbidden, outcome.Record.LastErrorKind)
	assert.Equal(t, [][]string{{"Ada"}}, dbtest.Query(t, url, `SELECT name FROM "User"`))
}

func TestRealPrismaDoesNotRetryAScriptThatSoundsLikeAnOutage(t *testing.T) {
	t.Parallel()
	url, dir := dbtest.Postgres(t).NewDatabase(t), t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"history/1_a/migration.sql": {Data: []byte("CREATE TABLE a (n int)")},
		"history/2_b/migration.sql": {Data: []byte("DO $$ BEGIN RAISE E'P1001: Connection refused\\nError: P1001'; END $$")},
	}))
	outcome, err := withPrisma(t, migrate.Settings{DatabaseURL: url, MigrationsPath: filepath.Join(dir, "history")}, &reporter{})
	require.ErrorContains(t, err, "Connection refused")
	assert.Equal(t, failure.Permanent, outcome.Record.LastErrorKind)
	assert.Equal(t, 1, outcome.Record.Count)
	assert.Empty(t, dbtest.Query(t, url, "TABLE a"))
}

func TestAPasswordThatPrismaPrintsIsHidden(t *testing.T) {
	_, err := withPrisma(t, migrate.Settings{
		DatabaseURL: "sqlserver://127.0.0.1:1;user=sa;password={top;secret}", SchemaText: schema(""),
		PrismaCommand: prismatest.Fake(t, "6.19.3", `echo "Error: P1013: $DATABASE_URL top;secret" >&2; exit 1`),
	}, &reporter{})
	require.ErrorContains(t, err, "permanent: P1013")
	assert.NotContains(t, err.Error(), "top;secret")
}
