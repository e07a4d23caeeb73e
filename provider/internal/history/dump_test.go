package history_test

import (
	"net/url"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

func output(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		dbtest.Missing(t, "install "+program)
	}
	printed, err := exec.Command(program, arguments...).Output()
	require.NoError(t, err)
	return string(printed)
}

// pgDump is of a database with a migration history of its own.
func pgDump(t *testing.T, options ...string) string {
	source := overSocket(t)
	source.mustApply(`CREATE TABLE "Note" (id serial PRIMARY KEY, body text); CREATE TABLE unfilled (n int);
		CREATE FUNCTION notes() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM public."Note"';
		INSERT INTO "Note" (body) VALUES ('it''s; $$ é'), (E'a\tb\n\\.\n\\connect x'), (NULL)`)
	return output(t, "pg_dump", append(options, "--dbname", source.URL)...)
}

const (
	notes       = `SELECT coalesce(json_agg(n ORDER BY id), '[]')::jsonb FROM "Note" n`
	dumpedNotes = `[{"id": 1, "body": "it's; $$ é"}, {"id": 2, "body": "a\tb\n\\.\n\\connect x"}, {"id": 3, "body": null}]`
	// seeSettings is unqualified, as Prisma's scripts are.
	seeSettings = `CREATE TABLE seen AS SELECT concat_ws(' ', current_setting('check_function_bodies'), current_setting('row_security'),
		current_setting('lock_timeout'), current_setting('client_min_messages')) AS settings`
)

func TestPgDumpAsItIsWritten(t *testing.T) {
	t.Parallel()
	whole := pgDump(t)
	for name, c := range map[string]struct{ script, notes string }{
		"with rows":      {whole, dumpedNotes},
		"CRLF":           {strings.ReplaceAll(whole, "\n", "\r\n"), dumpedNotes},
		"CR":             {strings.ReplaceAll(whole, "\n", "\r"), dumpedNotes},
		"UTF-16":         {utf16LE(whole), dumpedNotes},
		"of version 18":  {"\\restrict k3y\n\nSET transaction_timeout = 0;\n" + whole + "\\unrestrict k3y\n", dumpedNotes},
		"of one schema":  {pgDump(t, "--schema-only", "--schema=public", "--no-owner", "--no-comments", "--no-acl"), "[]"},
		"cleaning first": {pgDump(t, "--clean", "--if-exists", "--use-set-session-authorization", "--inserts"), dumpedNotes},
	} {
		t.Run(name, func(t *testing.T) {
			f := overSocket(t)
			f.dialect.LockTimeout = impatience
			f.mustApply(c.script, seeSettings)
			assert.Equal(t, c.notes, f.value(notes))
			assert.Equal(t, "on on 20ms notice", f.value("SELECT settings FROM seen"))
			assert.Equal(t, "m1:1 m2:1", f.rows())
		})
	}
}

func TestTheDataAPIRefusesCopyBeforeAnythingRuns(t *testing.T) {
	t.Parallel()
	f, script := overDataAPI(t), pgDump(t)
	_, err := f.deploy(folder(table, script)).Plan(t.Context(), f.Open(t))
	requireCode(t, err, "P3018", "m2", "COPY FROM stdin", "Data API", "--inserts")
	_, err = f.apply(table, script)
	requireCode(t, err, "P3018", "COPY FROM stdin")
	assert.Equal(t, "0", f.value("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"))

	f.mustApply(pgDump(t, "--inserts"), seeSettings)
	assert.Equal(t, dumpedNotes, f.value(notes))
}

func TestARejectedRowIsFoundByItsLine(t *testing.T) {
	f := overSocket(t)
	_, err := f.apply(table + "COPY t FROM stdin; -- rows\n1\n2\nthree\n\\.\n")
	requireCode(t, err, "P3018", "at line 5", "changed nothing")
	assert.Empty(t, f.value("SELECT to_regclass('t')"))
}

func TestAScriptsEncodingDoesNotReachTheHistory(t *testing.T) {
	f := overSocket(t)
	migrations := []history.Migration{history.NewMigration("é", "SET client_encoding = 'LATIN1'"), history.NewMigration("è", "")}
	require.NoError(t, f.attempt(f.deploy(&history.Folder{Migrations: migrations})))
	assert.Equal(t, "é:1 è:1", f.rows())
}

func TestMySQLDumpAsItIsWritten(t *testing.T) {
	source := onMySQL(t, dbtest.MariaDB(t))
	require.NoError(t, source.attempt(source.mysqlDeploy(`CREATE TABLE note (id binary(3) PRIMARY KEY, body text) COLLATE utf8mb4_bin;
		INSERT INTO note VALUES (X'00FF27', 'it''s; é\r\n');
		CREATE TRIGGER loud BEFORE INSERT ON note FOR EACH ROW BEGIN -- a; b
			SET NEW.body = UPPER(NEW.body); END`)))
	address, err := url.Parse(source.mysql.URL(""))
	require.NoError(t, err)
	password, _ := address.User.Password()
	dump := output(t, "mariadb-dump", "--no-defaults", "--host", address.Hostname(), "--port", address.Port(),
		"--user", address.User.Username(), "--password="+password, path.Base(source.URL))
	// MySQL's own tool adds these for a server with GTIDs. They need more than a database's owner may do.
	dump = strings.Replace(dump, "\nDROP TABLE",
		"\nSET @@SESSION.SQL_LOG_BIN= 0;\nSET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ '';\nDROP TABLE", 1)
	// Only an administrator may name another user as a trigger's definer, or make one in MariaDB's modes.
	dump = strings.NewReplacer("`"+path.Base(source.URL)+"`@`%`", "CURRENT_USER", "NO_AUTO_CREATE_USER,", "").Replace(dump)

	overMySQL(t, func(t *testing.T, f *fixture) {
		deploy := f.mysqlDeploy("CREATE TABLE earlier (n int)", dump,
			"INSERT INTO note VALUES ('abc', CONCAT('keys ', @@foreign_key_checks + 0))")
		require.NoError(t, f.attempt(deploy))
		assert.Equal(t, [][]string{{"00FF27", "it's; é\r\n"}, {"616263", "KEYS 1"}},
			f.Query(t, "SELECT HEX(id), body FROM note ORDER BY id"))
		assert.Equal(t, "m1,m2,m3", f.finished())
	})
}

// sqliteDump is as the sqlite3 shell writes a database with a history, a counter and a virtual table.
const sqliteDump = `/* WARNING: Script requires that SQLITE_DBCONFIG_DEFENSIVE be disabled */
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "_prisma_migrations" ("id" TEXT PRIMARY KEY NOT NULL, "migration_name" TEXT NOT NULL);
INSERT INTO _prisma_migrations VALUES('1','old');
CREATE TABLE child (parent REFERENCES parent ON DELETE CASCADE);
INSERT INTO child VALUES(1);
CREATE TABLE parent (id INTEGER PRIMARY KEY AUTOINCREMENT);
INSERT INTO parent VALUES(1);
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','pages','pages',0,'CREATE VIRTUAL TABLE pages USING dbstat');
CREATE TABLE IF NOT EXISTS sqlite_sequence(name,seq);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('parent',7);
PRAGMA writable_schema=OFF;
COMMIT;
`

func TestSQLiteDumpAsItIsWritten(t *testing.T) {
	f := onSQLite(t)
	require.NoError(t, f.attempt(f.sqliteDeploy(sqliteDump, "DELETE FROM parent; INSERT INTO parent SELECT NULL FROM pages LIMIT 1")))
	assert.Equal(t, [][]string{{"8", "0", "m1,m2"}},
		f.Query(t, "SELECT id, (SELECT count(*) FROM child), (SELECT group_concat(migration_name) FROM _prisma_migrations) FROM parent"))
}
