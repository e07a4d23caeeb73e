package cli_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/version"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func writeSchema(t *testing.T, fields string) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("prisma", 0o700))
	text := "datasource db {\n provider = \"postgresql\"\n}\nmodel User {\n id Int @id\n " + fields + "\n}\n"
	require.NoError(t, os.WriteFile("prisma/schema.prisma", []byte(text), 0o600))
}

func run(t *testing.T, exit int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	require.Equal(t, exit, cli.Run(t.Context(), args, &out, &errs), out.String()+errs.String())
	assert.NotContains(t, out.String()+errs.String(), dbtest.Password)
	return out.String(), errs.String()
}

func decode(t *testing.T, text string) (object map[string]any) {
	require.NoError(t, json.Unmarshal([]byte(text), &object), text)
	return object
}

func TestPlanPushAndLoss(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	t.Setenv("DATABASE_URL", url)
	writeSchema(t, "nickname String")
	planned, _ := run(t, 2, "plan")
	assert.Regexp(t, `(?s)^CREATE TABLE .*;\n$`, planned)
	pushed, _ := run(t, 0, "push")
	assert.Equal(t, planned, pushed)
	out, _ := run(t, 0, "plan", "--json")
	assert.Subset(t, decode(t, out), map[string]any{"status": "in-sync", "statements": []any{}, "attemptCount": 1.0})

	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'x')`)
	writeSchema(t, "")
	out, _ = run(t, 3, "plan")
	assert.Contains(t, out, "DROP COLUMN")
	out, progress := run(t, 3, "push")
	assert.Empty(t, out)
	assert.Contains(t, progress, `--accept-data-loss-for "User.nickname"`)
	out, _ = run(t, 2, "plan", "--keep-removed")
	assert.Contains(t, out, "DROP NOT NULL")
	run(t, 2, "plan", "--accept-data-loss-for", "User.nickname")
	out, _ = run(t, 0, "push", "--accept-data-loss", "--json")
	assert.Len(t, decode(t, out)["losses"], 1)
}

func TestRenamesAndIgnoredTables(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	writeSchema(t, "nickname String")
	run(t, 0, "push", "--url", url)
	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'x'); CREATE TABLE audit_log AS SELECT 1 AS n`)
	writeSchema(t, "handle String")
	args := []string{"push", "--url", url, "--ignore-tables", "audit_*"}
	_, progress := run(t, 1, args...)
	assert.Contains(t, progress, `--renames "User.nickname=User.handle"`)
	run(t, 0, append(args, "--renames", "User.nickname=User.handle")...)
	assert.Equal(t, [][]string{{"x", "1"}}, dbtest.Query(t, url, `SELECT handle, n FROM "User", audit_log`))
}

func TestRetriesRunOut(t *testing.T) {
	proxy := dbtest.NewProxy(t, dbtest.Postgres(t).NewDatabase(t))
	proxy.Sleep(dbtest.Refuse)
	writeSchema(t, "")
	out, progress := run(t, 4, "push", "--url", proxy.URL, "--max-attempts", "2", "--initial-delay", "1ms", "--json")
	assert.Subset(t, decode(t, out), map[string]any{"status": "pending", "attemptCount": 2.0, "lastErrorKind": "transient"})
	first, _, _ := strings.Cut(progress, "\n")
	assert.Subset(t, decode(t, first), map[string]any{"attempt": 1.0, "delayMs": 1.0, "code": "P1001"})
}

func TestBadUsage(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	t.Setenv("DATABASE_URL", url)
	writeSchema(t, "")
	for want, args := range map[string][]string{
		`expected one of "plan"`: {},
		"unexpected argument":    {"push", url},
		"--url: give":            {"push", "--url", ""},
		"--schema: give":         {"push", "--schema", ""},
		"--host: no host":        {"push", "--database", "other", "--password", "-" + dbtest.Password},
		"--url: P1013":           {"push", "--url", strings.Replace(url, "@", "/@", 1)},
		"--budget: ":             {"push", "--budget", "5"},
		"P1012":                  {"push", "--schema-text", "model {"},
	} {
		out, progress := run(t, 1, args...)
		assert.Empty(t, out)
		assert.Contains(t, progress, want)
	}
	out, _ := run(t, 1, "push", "--json", "--nonsense")
	assert.Equal(t, "failed", decode(t, out)["status"])
}

func TestAStrayPartOfAPasswordIsNotPrinted(t *testing.T) {
	writeSchema(t, "")
	for _, c := range []struct{ line, want string }{
		{"push --password a hunter2", "unexpected argument after --password"},
		{"push --password=a hunter2 --json", "unexpected argument after --password"},
		{"push --password a --hunter2", "unknown flag after --password"},
		{"push --password a -Zhunter2", "unknown flag after --password"},
		{"push --url postgres://u:a hunter2@127.0.0.1/d", "unexpected argument after --url"},
		{"postgres://127.0.0.1/d?password=hunter2", "unexpected argument"},
		{"push --port --password=hunter2", "--port"},
		{"push --pasword=hunter2", `did you mean "--password"`},
		{"psuh", `did you mean "push"`},
	} {
		out, progress := run(t, 1, strings.Fields(c.line)...)
		assert.Contains(t, out+progress, c.want)
		assert.NotContains(t, out+progress, "hunter2")
	}
}

func TestHelpAndVersion(t *testing.T) {
	out, _ := run(t, 0, "--version")
	assert.Equal(t, version.Version+"\n", out)
	out, _ = run(t, 0, "push", "--help")
	assert.Contains(t, out, "--max-attempts")
}
