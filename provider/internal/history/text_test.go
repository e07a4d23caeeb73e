package history_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func utf16LE(text string) string { return utf16(text, unicode.LittleEndian) }

// onEach gives a test an empty database of each dialect, and a way to deploy to it.
func onEach(t *testing.T, test func(t *testing.T, f *fixture, deploy func(scripts ...string) *history.Deploy)) {
	t.Run("PostgreSQL", func(t *testing.T) {
		f := overSocket(t)
		test(t, f, func(scripts ...string) *history.Deploy { return f.deploy(folder(scripts...)) })
	})
	t.Run("MySQL", func(t *testing.T) {
		f := onMySQL(t, dbtest.MySQL(t))
		test(t, f, f.mysqlDeploy)
	})
	t.Run("SQLite", func(t *testing.T) {
		f := onSQLite(t)
		test(t, f, f.sqliteDeploy)
	})
}

func TestAnyEncodingAndLineEndRunsTheSame(t *testing.T) {
	const script = "-- A row\nINSERT INTO t -- of two\nVALUES ('é€');\n-- Done\n"
	withCR := strings.ReplaceAll(script, "\n", "\r")
	forms := []string{script, withCR, withCR + "\n", utf16LE(withCR), utf16(script, unicode.BigEndian), "SELECT 1;\n\uFEFF" + script}
	onEach(t, func(t *testing.T, f *fixture, deploy func(...string) *history.Deploy) {
		scripts := append([]string{"CREATE TABLE t (a text)", "\uFEFF", "INSERT INTO t VALUES ('a\rb')"}, forms...)
		require.NoError(t, f.attempt(deploy(scripts...)))
		assert.Equal(t, [][]string{{"é€", "6"}, {"a\rb", "1"}}, f.Query(t, "SELECT a, count(*) FROM t GROUP BY a ORDER BY 2 DESC"))
		requireCode(t, f.attempt(deploy(append(scripts, "-- a\r\rSELECT nope")...)), "P3018", "at line 3")
	})
}

func TestAUTF16FileIsRecordedAsPrismaWouldItsUTF8(t *testing.T) {
	const script = "SELECT 'é';\r\n"
	assert.Equal(t, history.NewMigration("m", script).Checksum, history.NewMigration("m", utf16LE(script)).Checksum)
	assert.NotEqual(t, history.NewMigration("m", script).Checksum, history.NewMigration("m", "\uFEFF"+script).Checksum)

	forms := []string{script, "SELECT 'é';\n", "SELECT 'é';\r", "\uFEFF" + script, utf16LE(script)}
	for _, applied := range forms {
		f := onSQLite(t)
		require.NoError(t, f.attempt(f.sqliteDeploy(applied)))
		for _, saved := range forms {
			result, err := f.sqliteDeploy(saved).Plan(t.Context(), f.Open(t))
			require.NoError(t, err)
			assert.Empty(t, result.Drift, "%q, then %q", applied, saved)
		}
	}
}

func TestAScriptThatCannotRunStopsThemAll(t *testing.T) {
	common := map[string]string{
		"SELECT 'caf\xe9'":                   "m2 is not UTF-8",
		utf16LE("SELECT 1")[2:]:              "m2 is not UTF-8",
		"-- A table\u2028CREATE TABLE u ();": "Unicode separator",
	}
	const mixed = "SELECT 1;\n-- A table\rCREATE TABLE u (n int);\n"
	own := map[string]map[string]string{
		"PostgreSQL": {
			"SELECT 1;\n\\connect other\n":        `line 2 has \connect, which is a command of psql`,
			"SELECT 1 \\gexec\n":                  `\gexec`,
			"\nCOPY t FROM stdin;\n1\n":           "line 2 have no line",
			"COPY t FROM stdin; SELECT 1;\n\\.\n": "must start on the line after",
		},
		"MySQL": {mixed: "comment at line 2 ends with a CR", "\nsource other.sql": "line 2 has a command of the mysql client"},
		"SQLite": {
			mixed: "comment at line 2 ends with a CR", "\n.read other.sql": "line 2 has a command of the sqlite3 shell",
			"/* A table\nCREATE TABLE u (n int)":                        "never closed",
			"BEGIN;\nCREATE TABLE u (n);\nROLLBACK; -- due to errors\n": "damaged database",
		},
	}
	onEach(t, func(t *testing.T, f *fixture, deploy func(...string) *history.Deploy) {
		before := f.Query(t, f.Fingerprint)
		for _, scripts := range []map[string]string{common, own[t.Name()[strings.Index(t.Name(), "/")+1:]]} {
			require.NotEmpty(t, scripts)
			for script, phrase := range scripts {
				assert.ErrorContains(t, f.attempt(deploy(table, script)), phrase)
			}
		}
		assert.Equal(t, before, f.Query(t, f.Fingerprint))
	})
}

func TestNoPasswordReachesAResultAnErrorOrTheHistory(t *testing.T) {
	const password = "Kq7-Zw2-Lp9"
	onEach(t, func(t *testing.T, f *fixture, deploy func(...string) *history.Deploy) {
		for _, script := range []string{
			`CREATE USER a b PASSWORD '` + password + `'`,
			`CREATE USER a PASSWORD "` + password + `"`,
			`SELECT nope, '` + strings.Repeat(" ", 360) + `', 'postgres://u:` + password + `@h'`,
			`SELECT nope, 'postgres://h?password=a&` + password + `'`,
		} {
			planned, err := deploy(script).Plan(t.Context(), f.Open(t))
			require.NoError(t, err)
			failed, again := f.attempt(deploy(script)), f.attempt(deploy(script))
			requireCode(t, failed, "P3018")
			requireCode(t, again, "P3018")
			logs := f.value("SELECT logs FROM _prisma_migrations")
			for _, shown := range []string{planned.Statements[0], failed.Error(), again.Error(), logs} {
				assert.Contains(t, shown, "[secret]")
				assert.NotContains(t, shown, password[:3])
			}
			f.Query(t, "DROP TABLE _prisma_migrations")
		}
	})
}
