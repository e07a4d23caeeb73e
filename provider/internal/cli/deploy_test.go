package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func writeMigration(t *testing.T, name, script string) {
	folder := filepath.Join("prisma", "migrations", name)
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "migration.sql"), []byte(script), 0o600))
}

func TestDeployBaselineAndResolve(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	t.Setenv("DATABASE_URL", url)
	t.Chdir(t.TempDir())
	writeMigration(t, "0_init", "CREATE TABLE a (n int);")
	writeMigration(t, "1_index", "CREATE UNIQUE INDEX CONCURRENTLY a_n ON a (n);")
	dbtest.Exec(t, url, "CREATE TABLE a (n int); INSERT INTO a VALUES (1), (1)")

	_, said := run(t, 1, "deploy")
	assert.Contains(t, said, "P3005")
	out, _ := run(t, 2, "plan", "--migrations", "prisma/migrations", "--baseline", "0_init", "--json")
	assert.Equal(t, []any{"1_index"}, decode(t, out)["pendingMigrations"])
	_, said = run(t, 1, "deploy", "--baseline", "0_init")
	assert.Contains(t, said, "P3018")
	_, said = run(t, 1, "deploy")
	assert.Contains(t, said, "P3009")

	dbtest.Exec(t, url, "DROP INDEX a_n; TRUNCATE a")
	run(t, 1, "resolve")
	_, said = run(t, 1, "resolve", "--applied", "0_init", "--url", url, "--database", "mistyped")
	assert.Contains(t, said, "P1003")
	run(t, 0, "resolve", "--rolled-back", "1_index")
	out, _ = run(t, 0, "deploy", "--json")
	assert.Equal(t, []any{"1_index"}, decode(t, out)["appliedMigrations"])
	run(t, 0, "plan", "--migrations", "prisma/migrations")
}

func TestOptionsThatCannotBeHonouredAreRefused(t *testing.T) {
	t.Setenv("DATABASE_URL", "postgresql://nobody@127.0.0.1:1/none")
	writeSchema(t, "")
	for said, args := range map[string][]string{
		"--keep-removed: applies to a push":             {"plan", "--migrations", "m", "--keep-removed"},
		"--baseline: needs --migrations":                {"plan", "--baseline", "0_init"},
		"--prisma-command: needs --engine":              {"push", "--prisma-command", "prisma"},
		"--renames: the prisma engine cannot":           {"push", "--engine", "prisma", "--renames", "a=b"},
		"--engine: must be":                             {"push", "--engine", "atlas"},
		"the prisma engine can only push":               {"plan", "--engine", "prisma", "--prisma-command", os.Args[0]},
		"give either --schema or --schema-text":         {"plan", "--schema", "s", "--schema-text", "m"},
		"--accept-data-loss-for: needs --guard-scripts": {"deploy", "--migrations", "m", "--accept-data-loss-for", "a"},
		"--guard-scripts: needs --migrations":           {"plan", "--guard-scripts"},
		"--format: must be one of":                      {"plan", "--format", "html"},
		"give either --out":                             {"plan", "--out", "a", "--plan", "a"},
	} {
		_, got := run(t, 1, args...)
		assert.Contains(t, got, said)
	}
}

func TestAnotherToolsURLParametersCount(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	t.Chdir(t.TempDir())
	dbtest.Exec(t, url, "CREATE DOMAIN public.shared AS int")
	require.NoError(t, os.WriteFile("1_a.up.sql", []byte("CREATE TABLE a (n shared)"), 0o600))
	_, said := run(t, 0, "deploy", "--migrations", ".", "--url", url+"?search_path=app,public&x-migrations-table=versions")
	assert.NotContains(t, said, "warning")
	assert.Equal(t, [][]string{{"1", "0"}}, dbtest.Query(t, url, "SELECT version, (SELECT count(*) FROM app.a) FROM app.versions"))
}
