package prismatest_test

import (
	"os"
	"os/exec"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

const datasource = "datasource db {\n provider = \"postgresql\"\n url = env(\"DATABASE_URL\")\n}\n"

// project writes a user's files, and returns a function that runs Prisma among them.
func project(t *testing.T, url string, files fstest.MapFS) func(args ...string) (int, string) {
	command, dir := prismatest.Command(t), t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	return func(args ...string) (int, string) {
		cmd := exec.CommandContext(t.Context(), command[0], append(command[1:], args...)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "DATABASE_URL="+url)
		output, _ := cmd.CombinedOutput()
		return cmd.ProcessState.ExitCode(), string(output)
	}
}

func TestDeploysMigrationsIntoTheNamespaceOfTheURL(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t).NewDatabase(t)
	dbtest.Exec(t, url, `CREATE SCHEMA "my app"`)
	prisma := project(t, url+"?schema=my%20app", fstest.MapFS{
		"db/schema.prisma":                    {Data: []byte(datasource)},
		"db/migrations/1_notes/migration.sql": {Data: []byte("CREATE TABLE notes (body text); INSERT INTO notes VALUES ('a;b');")},
	})

	exit, output := prisma("migrate", "deploy", "--schema", "db/schema.prisma")
	require.Zero(t, exit, output)
	assert.Equal(t, [][]string{{"a;b"}}, dbtest.Query(t, url, `TABLE "my app".notes`))

	exit, output = prisma("migrate", "status", "--schema", "db/schema.prisma")
	assert.Zero(t, exit, output)
	assert.Contains(t, output, "up to date")
}

func TestDiffsSchemas(t *testing.T) {
	t.Parallel()
	prisma := project(t, dbtest.Postgres(t).NewDatabase(t), fstest.MapFS{
		"a.prisma": {Data: []byte(datasource + "model T {\n id Int @id\n}\n")},
	})
	exit, output := prisma("migrate", "diff", "--from-empty", "--to-schema-datamodel", "a.prisma", "--script")
	assert.Zero(t, exit)
	assert.Contains(t, output, `CREATE TABLE "T"`)
}

func TestRejectsAnInvalidSchema(t *testing.T) {
	t.Parallel()
	prisma := project(t, "postgresql://127.0.0.1/unused", fstest.MapFS{
		"bad.prisma": {Data: []byte(datasource + "model T {\n id Nope @id\n}\n")},
	})
	exit, output := prisma("validate", "--schema", "bad.prisma")
	assert.Equal(t, 1, exit)
	assert.Contains(t, output, "P1012")
}

func TestTellsItsVersion(t *testing.T) {
	t.Parallel()
	exit, output := project(t, "postgresql://127.0.0.1/unused", fstest.MapFS{})("--version")
	assert.Zero(t, exit, output)
	assert.Regexp(t, `(?m)^prisma +: 6\.`, output)
}
