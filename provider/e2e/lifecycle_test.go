package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestExampleFromColdStartToDestroy(t *testing.T) {
	s := newStack(t)
	url, proxy := database(t)
	require.NoError(t, os.Remove(filepath.Join(s.Dir, "Pulumi.yaml")))
	require.NoError(t, os.CopyFS(s.Dir, os.DirFS("../../examples/yaml")))
	project, err := os.ReadFile(filepath.Join(s.Dir, "Pulumi.yaml"))
	require.NoError(t, err)
	s.write("Pulumi.yaml", strings.Replace(string(project), "dbmigrate-yaml", "e2e", 1))
	configure := s.Command(t.Context(), "config", "set", "--secret", "databaseUrl")
	configure.Stdin = strings.NewReader(proxy.URL)
	require.NoError(t, configure.Run())

	// Create waits for the database.
	proxy.Sleep(dbtest.Refuse)
	output := s.okWhen("P1001", proxy.Wake, up...)
	assert.Regexp(t, `attempt 1\b.*\b[34](\.\d)?s`, output)
	created := s.app()
	assert.Equal(t, "applied", created.Outputs.Status)
	assert.Equal(t, 2, created.Outputs.AttemptCount)
	assert.Contains(t, strings.Join(created.Outputs.Statements, "\n"), `CREATE TABLE "Post"`)
	assert.Contains(t, columns(t, url), "User.email")

	// An unchanged program lets the database sleep.
	connections := proxy.Connections()
	s.ok("up", "--yes", "--expect-no-changes")
	assert.Equal(t, connections, proxy.Connections())

	// Editing the file is a change, though no input differs.
	dbtest.Exec(t, url, `INSERT INTO "User" (email) VALUES ('a@example.com')`)
	schema, err := os.ReadFile(filepath.Join(s.Dir, "prisma/schema.prisma"))
	require.NoError(t, err)
	s.write("prisma/schema.prisma", strings.Replace(string(schema), "posts Post[]", "posts Post[]\n  name String?", 1))
	output = s.ok("preview")
	assert.Regexp(t, `ADD COLUMN\s+"name"`, output)
	assert.NotContains(t, output, "estimate")
	assert.NotContains(t, columns(t, url), "User.name")
	s.ok(up...)
	edited := s.app()
	assert.NotEqual(t, created.Outputs.SchemaHash, edited.Outputs.SchemaHash)
	assert.Equal(t, 1, edited.Outputs.AttemptCount)

	// Refresh finds drift, and up repairs it.
	dbtest.Exec(t, url, `ALTER TABLE "User" DROP COLUMN name`)
	s.ok(refresh...)
	assert.Regexp(t, `ADD COLUMN\s+"name"`, strings.Join(s.app().Outputs.Drift, "\n"))
	assert.NotContains(t, columns(t, url), "User.name")
	s.ok(up...)
	assert.Contains(t, columns(t, url), "User.name")
	assert.Empty(t, s.app().Outputs.Drift)

	// Destroy leaves the database alone.
	connections = proxy.Connections()
	s.ok("destroy", "--yes", "--skip-preview")
	assert.Empty(t, s.state())
	assert.Equal(t, connections, proxy.Connections())
	assert.Equal(t, [][]string{{"a@example.com"}}, dbtest.Query(t, url, `SELECT email FROM "User"`))
}

func TestAnEditedFilePlansItsDependentsToo(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	other, _ := database(t)
	s.write("schema.prisma", users())
	s.program(object{
		"app":     migration(object{"schemaPath": "schema.prisma", "databaseUrl": url}, nil),
		"service": migration(object{"schemaText": users(), "databaseUrl": other, "triggers": []string{"${app.schemaHash}"}}, nil),
	})
	s.ok(up...)
	s.write("schema.prisma", users("name String?"))
	assert.Contains(t, s.ok("preview"), "2 to update")
}

func TestOnlyContentAndInputsAreChanges(t *testing.T) {
	s := newStack(t)
	url, proxy := database(t)
	s.write("here/schema.prisma", users())
	inputs := object{"schemaPath": filepath.Join(s.Dir, "here/schema.prisma"), "databaseUrl": proxy.URL, "triggers": []any{1}}
	s.declare(inputs)
	s.ok(up...)
	first := s.app()

	// Another checkout, with Windows line ends. Refresh does not miss the old path.
	require.NoError(t, os.RemoveAll(filepath.Join(s.Dir, "here")))
	s.write("there/schema.prisma", "\ufeff"+strings.ReplaceAll(users(), "\n", "\r\n"))
	s.ok(append(refresh, "--expect-no-changes")...)
	connections := proxy.Connections()
	inputs["schemaPath"] = filepath.Join(s.Dir, "there/schema.prisma")
	s.declare(inputs)
	s.ok(append(up, "--expect-no-changes")...)
	assert.Equal(t, connections, proxy.Connections())

	// A trigger runs the push again.
	dbtest.Exec(t, url, `DROP TABLE "User"`)
	inputs["triggers"] = []any{1, object{"restored": true}}
	s.declare(inputs)
	s.ok(up...)
	assert.Equal(t, []string{"User.id"}, columns(t, url))

	// A new URL is an update. This database already has the tables, as Prisma makes them.
	other, _ := database(t)
	dbtest.Exec(t, other, `CREATE TABLE "User" ("id" INTEGER NOT NULL, CONSTRAINT "User_pkey" PRIMARY KEY ("id"))`)
	inputs["databaseUrl"] = other
	s.declare(inputs)
	output := s.ok(up...)
	assert.Contains(t, output, "1 updated")
	assert.NotContains(t, output, "replace")
	moved := s.app()
	assert.Empty(t, moved.Outputs.Statements)
	assert.Equal(t, first.Outputs.SchemaHash, moved.Outputs.SchemaHash)
	assert.Equal(t, []string{"User.id"}, columns(t, url))
}

func TestDataLossNeedsApproval(t *testing.T) {
	s := newStack(t)
	url, proxy := database(t)
	inputs := object{"schemaText": users("nickname String?"), "databaseUrl": proxy.URL, "retry": impatient}
	s.declare(inputs)
	s.ok(up...)
	applied := s.app().Outputs.SchemaHash
	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'Al')`)

	inputs["schemaText"] = users()
	s.declare(inputs)
	assert.Regexp(t, `(?s)forbidden.*User\.nickname.*acceptDataLoss`, s.fails("preview"))

	// Without the rows, a preview can only warn.
	proxy.Sleep(dbtest.Hold)
	output := s.ok("preview")
	assert.Contains(t, output, "estimate")
	assert.Regexp(t, `(?s)warning.*User\.nickname`, output)
	assert.NotContains(t, output, "CREATE TABLE")
	proxy.Wake()

	s.fails(up...)
	refused := s.app().Outputs
	assert.Equal(t, "failed", refused.Status)
	assert.Equal(t, "forbidden", refused.LastErrorKind)
	assert.Equal(t, 1, refused.AttemptCount)
	assert.Equal(t, applied, refused.SchemaHash)
	assert.Equal(t, [][]string{{"Al"}}, dbtest.Query(t, url, `SELECT nickname FROM "User"`))

	inputs["acceptDataLoss"] = true
	s.declare(inputs)
	s.ok(up...)
	assert.Equal(t, []string{"User.id"}, columns(t, url))
}

func TestRefreshWaitsThenKeepsTheState(t *testing.T) {
	s := newStack(t)
	url, proxy := database(t)
	s.declare(object{"schemaText": users(), "databaseUrl": proxy.URL, "retry": object{"maxAttempts": 2, "initialDelay": "2s"}})
	s.ok(up...)

	// A table that the schema lacks is drift, also when dropping it would lose rows.
	dbtest.Exec(t, url, `CREATE TABLE extra AS SELECT 1 AS n`)
	proxy.Sleep(dbtest.Starting)
	s.okWhen("attempt 1", proxy.Wake, refresh...)
	drifted := s.app()
	assert.Contains(t, strings.Join(drifted.Outputs.Drift, "\n"), `DROP TABLE "extra"`)

	proxy.Sleep(dbtest.Refuse)
	assert.Regexp(t, `(?s)warning.*not checked for drift.*P1001`, s.ok(refresh...))
	assert.Equal(t, drifted.Outputs, s.app().Outputs)
}

func TestIgnoreChangesHoldsBackAnEdit(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	inputs := object{"schemaPath": "schema.prisma", "databaseUrl": url}
	s.write("schema.prisma", users())
	s.declare(inputs)
	s.ok(up...)

	s.write("schema.prisma", users("name String?"))
	for _, ignored := range []string{"schemaHash", "*"} {
		s.program(object{"app": migration(inputs, object{"ignoreChanges": []string{ignored}})})
		s.ok(up...)
		assert.Equal(t, []string{"User.id"}, columns(t, url), ignored)
	}
	s.declare(inputs)
	s.ok(up...)
	assert.Equal(t, []string{"User.id", "User.name"}, columns(t, url))
}
