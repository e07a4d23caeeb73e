package compare_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

func prismaMigrate(t *testing.T, url, project, verb string) string {
	t.Helper()
	command := append(prismatest.Command(t), "migrate", verb, "--schema", filepath.Join(project, "schema.prisma"))
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "DATABASE_URL="+url)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func ourDeploy(t *testing.T, url, project string) history.Result {
	t.Helper()
	folder, err := formats.Read(filepath.Join(project, "migrations"), "")
	require.NoError(t, err)
	deploy, err := formats.NewDeploy(postgres.Dialect{}, folder, history.Options{}, formats.Settings{})
	require.NoError(t, err)
	result, err := deploy.Apply(t.Context(), pushtest.OpenPostgres(t, url))
	require.NoError(t, err)
	return result
}

func TestDeploysTakeTurnsWithPrisma(t *testing.T) {
	t.Parallel()
	half, whole := t.TempDir(), t.TempDir()
	files := fstest.MapFS{
		"schema.prisma":                  {Data: []byte("datasource db {\n  provider = \"postgresql\"\n  url = env(\"DATABASE_URL\")\n}\n")},
		"migrations/migration_lock.toml": {Data: []byte("provider = \"postgresql\"\n")},
		"migrations/1_a/migration.sql":   {Data: []byte("-- é\r\nCREATE TABLE a (n int);\r\n")},
	}
	require.NoError(t, os.CopyFS(half, files))
	files["migrations/2_b/migration.sql"] = &fstest.MapFile{Data: []byte("BEGIN;\nCREATE TABLE b (n int);\nCOMMIT;\nCREATE INDEX ON b (n);\n")}
	require.NoError(t, os.CopyFS(whole, files))

	oursFirst, theirsFirst := dbtest.Postgres(t).NewDatabase(t), dbtest.Postgres(t).NewDatabase(t)
	ourDeploy(t, oursFirst, half)
	prismaMigrate(t, oursFirst, whole, "deploy")
	assert.Empty(t, ourDeploy(t, oursFirst, whole))

	prismaMigrate(t, theirsFirst, half, "deploy")
	assert.Equal(t, []string{"2_b"}, ourDeploy(t, theirsFirst, whole).Migrations)
	assert.Contains(t, prismaMigrate(t, theirsFirst, whole, "status"), "up to date")

	const rows = "SELECT migration_name, checksum, applied_steps_count, logs, finished_at >= started_at " +
		"FROM _prisma_migrations ORDER BY started_at"
	assert.Equal(t, dbtest.Query(t, theirsFirst, rows), dbtest.Query(t, oursFirst, rows))
	assert.Equal(t, dump(t, theirsFirst), dump(t, oursFirst))
}
