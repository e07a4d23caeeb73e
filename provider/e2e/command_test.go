package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/e2e"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

// withTool copies a tool's sample project into the stack's folder, and returns the path of a part of the installed tool.
func (s *stack) withTool(name, part string) string {
	path, err := filepath.Abs(filepath.Join("../../tools", name, part))
	require.NoError(s.t, err)
	if _, err := os.Stat(path); err != nil {
		dbtest.Missing(s.t, "no "+name+": run `make command-tools`")
	}
	require.NoError(s.t, os.CopyFS(s.Dir, os.DirFS(filepath.Join("testdata", name))))
	return path
}

func (s *stack) withAlembic() []string {
	return []string{s.withTool("alembic", ".venv/bin/alembic"), "upgrade", "head"}
}

func revision(number int, sql string) string {
	const text = "from alembic import op\nrevision = '%d'\ndown_revision = '%d'\ndef upgrade():\n    op.execute(%q)\n"
	return fmt.Sprintf(text, number, number-1, sql)
}

// deploy runs the built dbmigrate, which must end with that exit code, and returns all that it printed.
func (s *stack) deploy(ctx context.Context, exit int, output *e2e.Transcript, url string, words []string) string {
	s.t.Helper()
	args := []string{"deploy", "--engine", "command"}
	for _, word := range words {
		args = append(args, "--command", word)
	}
	cmd := s.Program(ctx, filepath.Join(s.Bin, "dbmigrate"), args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, "DATABASE_URL="+url), output, output
	err := cmd.Run()
	require.Equal(s.t, exit, cmd.ProcessState.ExitCode(), "%v\n%s", err, output)
	require.NotContains(s.t, output.String(), dbtest.Password)
	return output.String()
}

func TestAlembicThroughTheCLI(t *testing.T) {
	s := &stack{Workspace: newWorkspace(t), t: t}
	alembic := s.withAlembic()
	url, proxy := database(t)
	dbtest.Exec(t, url, `CREATE SCHEMA "My App"`)
	// Only SQLAlchemy knows this scheme, and only Prisma these parameters.
	address, _, _ := strings.Cut(strings.Replace(proxy.URL, "postgresql:", "postgresql+psycopg:", 1), "?")
	given := address + "?schema=My%20App&connection_limit=5"
	proxy.Sleep(dbtest.Refuse)
	output := s.deploy(t.Context(), 0, &e2e.Transcript{Cue: "P1001", React: proxy.Wake}, given, alembic)
	assert.Contains(t, output, "connecting to [secret]\ncreating User\nThe command finished on attempt 2.")
	assert.Equal(t, [][]string{{"1"}}, dbtest.Query(t, url, `TABLE "My App".alembic_version`))

	s.write("migrations/versions/2_wrong.py", revision(2, "DROP TABLE missing"))
	output = s.deploy(t.Context(), 1, &e2e.Transcript{}, given, alembic)
	assert.Regexp(t, `(?s)permanent: \S+alembic failed with exit code 1\. Its last lines:\n.*table "missing" does not exist`, output)
	assert.Equal(t, 1, strings.Count(output, "Running "))
}

func TestKnexThroughTheCLI(t *testing.T) {
	s := &stack{Workspace: newWorkspace(t), t: t}
	require.NoError(t, os.Symlink(s.withTool("knex", "node_modules"), filepath.Join(s.Dir, "node_modules")))
	knex := []string{"node_modules/.bin/knex", "migrate:latest", "--knexfile", "knexfile.mjs"}
	server := dbtest.Postgres(t)
	url := server.URL(server.NewName())
	output := s.deploy(t.Context(), 0, &e2e.Transcript{}, url, knex)
	assert.Contains(t, output, "so it was created")
	assert.Contains(t, output, "Batch 1 run: 1 migrations")
	assert.Contains(t, columns(t, url), "User.id")

	s.write("migrations/2_slow.mjs", `export const down = () => {};
		export const up = () => { console.log("under way"); return new Promise((done) => setTimeout(done, 3600_000)); };`)
	ctx, ctrlC := context.WithCancel(t.Context())
	defer ctrlC()
	output = s.deploy(ctx, 4, &e2e.Transcript{Cue: "under way", React: ctrlC}, url, knex)
	assert.Contains(t, output, "The command was stopped")
	assert.Equal(t, [][]string{{"1_user.mjs"}}, dbtest.Query(t, url, "SELECT name FROM knex_migrations"))
}

func TestAlembicThroughPulumi(t *testing.T) {
	s := newStack(t)
	alembic := s.withAlembic()
	s.Env = []string{"PYTHONDONTWRITEBYTECODE="}
	url, proxy := database(t)
	s.declare(object{"engine": "command", "command": alembic, "migrationsPath": "migrations", "databaseUrl": proxy.URL})
	proxy.Sleep(dbtest.Refuse)
	assert.Contains(t, s.ok("preview"), "This command will run: "+strings.Join(alembic, " "))

	_, lasting, _ := strings.Cut(s.okWhen("P1001", proxy.Wake, up...), "Diagnostics:")
	assert.Regexp(t, `connecting to \[secret\]\s+creating User`, lasting)
	assert.Contains(t, columns(t, url), "User.id")
	require.DirExists(t, filepath.Join(s.Dir, "migrations/versions/__pycache__"))
	assert.Contains(t, s.ok(append(up, "--refresh", "--expect-no-changes")...), "The command engine does not check for drift.")

	s.write("migrations/versions/2_name.py", revision(2, `ALTER TABLE "User" ADD name no_such_type`))
	s.fails(up...)
	failed := s.app().Outputs
	assert.Equal(t, "failed", failed.Status)
	assert.Regexp(t, `(?s)exit code 1.*type "no_such_type" does not exist`, failed.LastError)
	assert.Empty(t, failed.SchemaHash)

	s.write("migrations/versions/2_name.py", revision(2, `ALTER TABLE "User" ADD name text`))
	s.ok(up...)
	assert.Contains(t, columns(t, url), "User.name")
}
