package history_test

import (
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const impatience = 20 * time.Millisecond

// reading opens a transaction that has read table t, and returns the value of identity in it.
func (f *fixture) reading(reader session.Session, identity string) string {
	require.NoError(f.t, reader.Begin(f.t.Context()))
	results, err := reader.Query(f.t.Context(), "SELECT "+identity+", 'private', count(*) FROM t")
	require.NoError(f.t, err)
	return results[0][0][0]
}

func requireWait(t *testing.T, err error, phrases ...string) {
	t.Helper()
	require.Error(t, err)
	require.True(t, failure.From(err).Kind == failure.Transient && failure.From(err).Waiting, err.Error())
	require.NotContains(t, err.Error(), "private")
	for _, phrase := range phrases {
		require.ErrorContains(t, err, phrase)
	}
}

func TestScriptGivesWayToAReader(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		f.mustApply(table)
		f.dialect.LockTimeout = impatience
		reader := pushtest.OpenPostgres(t, f.URL)
		pid := f.reading(reader, "pg_backend_pid()::text")
		deploy := f.deploy(folder(table, "INSERT INTO t VALUES (1); ALTER TABLE t ADD m int"))
		for range 2 {
			requireWait(t, f.attempt(deploy), pid, "migration m2")
			assert.Equal(t, "m1:1", f.rows())
		}
		require.NoError(t, reader.Commit(t.Context()))
		require.NoError(t, f.attempt(deploy))
		assert.Equal(t, [][]string{{"1", ""}}, f.Query(t, "SELECT * FROM t"))
	})
}

func TestLockTimeoutIsForTransactionsAndYieldsToTheScript(t *testing.T) {
	f := overSocket(t)
	f.dialect.LockTimeout = impatience
	const record = "INSERT INTO seen (value) VALUES (current_setting('lock_timeout'));"
	f.mustApply("CREATE TABLE seen (n serial, value text);"+record, "DO $$ BEGIN COMMIT; "+record+" END $$",
		"SET lock_timeout = '7s';"+record, record)
	assert.Equal(t, "20ms 0 7s 7s", f.value("SELECT string_agg(value, ' ' ORDER BY n) FROM seen"))
}

func TestScriptDoesNotGiveUpItsTemporaryTable(t *testing.T) {
	f := overSocket(t)
	f.dialect.LockTimeout = impatience
	const record = "INSERT INTO seen (value) VALUES (current_setting('lock_timeout'));"
	scripts := []string{
		"CREATE TABLE seen (n serial, value text); CREATE SEQUENCE s; CREATE TEMP TABLE a ();" + record + "COMMIT;" + record, record,
		"CREATE TEMP TABLE seen (n int); COMMIT; DO $$ BEGIN IF nextval('s') = 1 THEN RAISE deadlock_detected; END IF; END $$; DELETE FROM seen",
	}
	_, err := f.apply(scripts...)
	require.ErrorContains(t, err, "transient")
	_, err = f.apply(scripts...)
	requireCode(t, err, "P3018", "lost with its connection")
	assert.Equal(t, "20ms 0 20ms", f.value("SELECT string_agg(value, ' ' ORDER BY n) FROM seen"))
}

func TestScriptGetsPastAutovacuum(t *testing.T) {
	t.Parallel()
	server := dbtest.PrivatePostgres(t, dbtest.Options{Settings: []string{"autovacuum=on", "autovacuum_naptime=1", "deadlock_timeout=300ms"}})
	dbtest.Exec(t, server.URL("postgres"), "CREATE ROLE app LOGIN PASSWORD 'app-password'; GRANT ALL ON SCHEMA public TO app")
	url := "postgresql://app:app-password@" + server.Addr() + "/postgres"
	f := &fixture{t: t}
	f.Open = func(t testing.TB) session.Session { return pushtest.OpenPostgres(t, url) }
	f.dialect.LockTimeout = impatience
	const slow = `CREATE TABLE t (n int) WITH (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1, fillfactor = 10);
		INSERT INTO t SELECT generate_series(1, 20000)`
	f.mustApply(slow)
	for len(dbtest.Query(t, url, "SELECT pid FROM pg_locks WHERE relation = 't'::regclass AND mode = 'ShareUpdateExclusiveLock'")) == 0 {
		time.Sleep(100 * time.Millisecond)
	}
	deploy := f.deploy(folder(slow, "ALTER TABLE t ADD m int"))
	err := f.attempt(deploy)
	requireWait(t, err)
	// A new worker may come between the old one's end and the script.
	for try := 0; try < 3 && err != nil; try++ {
		err = f.attempt(deploy)
	}
	require.NoError(t, err)
}

func TestMySQLScriptGivesWayToAReader(t *testing.T) {
	overMySQL(t, func(t *testing.T, f *fixture) {
		dbtest.Exec(t, f.mysql.URL(""), "GRANT PROCESS ON *.* TO "+path.Base(f.URL))
		attempt := func(scripts ...string) error {
			deploy, err := formats.NewDeploy(mysql.Dialect{LockTimeout: impatience}, folder(append([]string{table}, scripts...)...),
				f.options, formats.Settings{})
			require.NoError(t, err)
			return f.attempt(deploy)
		}
		require.NoError(t, attempt())
		reader := pushtest.OpenMySQL(t, f.URL)
		id := f.reading(reader, "CONNECTION_ID()")
		requireWait(t, attempt("ALTER TABLE t ADD edited int"), "connection "+id+" (", "migration m2")
		assert.Equal(t, "1", f.value("SELECT COUNT(*) FROM _prisma_migrations"))

		const script = "INSERT INTO t VALUES (1);\nALTER TABLE t ADD m int"
		requireWait(t, attempt(script), "before line 2 were committed")
		require.NoError(t, reader.Commit(t.Context()))
		require.NoError(t, attempt(script))
		assert.Equal(t, [][]string{{"1", ""}}, f.Query(t, "SELECT * FROM t"))
	})
}

func TestMySQLScriptThatSetSomethingKeepsItsOwnLimit(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		f := onMySQL(t, server)
		deploy, err := formats.NewDeploy(mysql.Dialect{LockTimeout: impatience}, folder("CREATE TABLE a SELECT @@lock_wait_timeout AS n",
			"SET lock_wait_timeout = 7; CREATE TABLE b SELECT @@lock_wait_timeout AS n",
			"CREATE TABLE c SELECT @@lock_wait_timeout AS n"), f.options, formats.Settings{})
		require.NoError(t, err)
		require.NoError(t, f.attempt(deploy))
		assert.Equal(t, [][]string{{"1", "7", "7"}}, f.Query(t, "SELECT * FROM a, b, c"))
	})
}
