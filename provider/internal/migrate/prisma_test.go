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
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

// withPrisma applies the given with the real Prisma 6, unless they name another command.
func withPrisma(t *testing.T, given settings.Settings, seen *reporter) (migrate.Outcome, error) {
	given.Engine = settings.EnginePrisma
	if given.PrismaCommand == nil {
		given.PrismaCommand = prismatest.Command(t)
	}
	source, err := source.Load(given)
	require.NoError(t, err)
	m, err := migrate.New(given, source, migrate.Options{Reporter: seen})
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
	given := settings.Settings{
		DatabaseURL: proxy.URL, SchemaText: schema("name String"),
		Retry: settings.Retry{InitialDelay: "1h", MaxDelay: "1h", Budget: "9h"},
	}
	outcome, err := withPrisma(t, given, seen)
	require.NoError(t, err)
	assert.Equal(t, 2, outcome.Record.Count)

	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'Ada')`)
	given.SchemaText = schema("")
	outcome, err = withPrisma(t, given, &reporter{})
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
	outcome, err := withPrisma(t, settings.Settings{DatabaseURL: url, MigrationsPath: filepath.Join(dir, "history")}, &reporter{})
	require.ErrorContains(t, err, "Connection refused")
	assert.Equal(t, failure.Permanent, outcome.Record.LastErrorKind)
	assert.Equal(t, 1, outcome.Record.Count)
	assert.Empty(t, dbtest.Query(t, url, "TABLE a"))
}

func TestAPasswordThatPrismaPrintsIsHidden(t *testing.T) {
	_, err := withPrisma(t, settings.Settings{
		DatabaseURL: "sqlserver://127.0.0.1:1;user=sa;password={top;secret}", SchemaText: schema(""),
		PrismaCommand: prismatest.Fake(t, "6.19.3", `echo "Error: P1013: $DATABASE_URL top;secret" >&2; exit 1`),
	}, &reporter{})
	require.ErrorContains(t, err, "permanent: P1013")
	assert.NotContains(t, err.Error(), "top;secret")
}
