//go:build unix

package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func withCommand(verb string, words ...string) []string {
	args := []string{verb, "--engine", "command"}
	for _, word := range words {
		args = append(args, "--command", word)
	}
	return args
}

func TestACommandRunsOnEachDatabaseOnceThatExists(t *testing.T) {
	t.Chdir(t.TempDir())
	postgres, mysql := dbtest.Postgres(t), dbtest.MySQL(t)
	for _, url := range []string{
		postgres.URL(postgres.NewName()), strings.Replace(mysql.URL(mysql.NewName()), "mysql:", "mysql+pymysql:", 1),
		"file:one.db", "sqlite:///data/two.db",
	} {
		t.Setenv("DATABASE_URL", "file:another.db")
		args := append(withCommand("deploy", "sh", "-c", `printf %s "$DATABASE_URL" | tee given; echo; echo "$0"; echo "$0"`, "$HOME; a,b"),
			"--url", url)
		_, progress := run(t, 1, append(args, "--no-create-database")...)
		assert.Contains(t, progress, "P1003")
		require.NoFileExists(t, "given")

		out, progress := run(t, 0, args...)
		assert.Empty(t, out)
		assert.Contains(t, progress, "so it was created")
		assert.Contains(t, progress, "\n[secret]\n$HOME; a,b\n$HOME; a,b\nThe command finished on attempt 1.\n")
		given, err := os.ReadFile("given")
		require.NoError(t, err)
		assert.Equal(t, url, string(given))
		require.NoError(t, os.Remove("given"))
	}
	assert.FileExists(t, "data/two.db")
}

func TestAPlanOnlyNamesTheCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("DATABASE_URL", "file:app.db")
	args := withCommand("plan", "touch", "it ran")
	_, progress := run(t, 2, args...)
	assert.Equal(t, "A deploy would run: touch 'it ran'\n", progress)
	out, _ := run(t, 2, append(args, "--json")...)
	assert.Subset(t, decode(t, out), map[string]any{"status": "changes", "command": "touch 'it ran'"})
	out, _ = run(t, 2, append(args, "--format", "markdown")...)
	assert.Contains(t, out, "\ntouch 'it ran'\n")
	_, progress = run(t, 2, withCommand("plan", "./missing")...)
	assert.Contains(t, progress, "warning: On this machine, a deploy cannot run ./missing")
	assert.NoFileExists(t, "it ran")
	assert.NoFileExists(t, "app.db")

	out, progress = run(t, 0, append(withCommand("push", "echo", "{", "", "--help"), "--json")...)
	assert.Subset(t, decode(t, out), map[string]any{"status": "applied"})
	assert.Contains(t, progress, `"msg":"{  --help","from":"command"`)
}

func TestMistakesWithACommandFailAtOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	url := dbtest.Postgres(t).NewDatabase(t)
	t.Setenv("DATABASE_URL", url)
	require.NoError(t, os.WriteFile("script", []byte("echo no first line\n"), 0o700))
	for want, args := range map[string][]string{
		"cannot run 'alembic upgrade head'":     withCommand("deploy", "alembic upgrade head"),
		"cannot run ./script":                   withCommand("deploy", "./script"),
		"--command: give the program":           withCommand("deploy"),
		"--command: needs --engine command":     {"deploy", "--command", "true"},
		"--data-api (aws.dataApi): the command": append(withCommand("deploy", "true"), "--data-api"),
		"no plan to save":                       append(withCommand("plan", "true"), "--out", "plan.json"),
		"no history to resolve":                 append(withCommand("resolve", "true"), "--applied", "1"),
		"P1000":                                 append(withCommand("deploy", "true"), "--url", url, "--password", "wrong"),
		"exit code 1, and printed nothing":      withCommand("deploy", "false"),
		"sh was ended (signal: killed)":         withCommand("deploy", "sh", "-c", "kill -9 $$"),
		"--command holds a password":            withCommand("deploy", "false", url),
		// What a tool says of the database is no reason to run it again.
		"exit code 3. Its last lines:\n  P1001 connection refused\n": withCommand("deploy", "sh", "-c", "echo P1001 connection refused; exit 3"),
	} {
		_, progress := run(t, 1, args...)
		assert.Contains(t, progress, want)
		assert.NotContains(t, progress, "transient")
		assert.LessOrEqual(t, strings.Count(progress, "Running "), 1)
	}
}
