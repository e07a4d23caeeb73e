package history_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
)

const (
	endHolder = `SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory' AND classid = 72707369
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
	// firstTime is true only once, even if its transaction is rolled back.
	firstTime   = "nextval('s') = 1"
	lockWasLost = "Lost the connection that held the migration lock"
	rowsInOrder = "SELECT string_agg(n::text, '' ORDER BY n) FROM t"
)

func TestADeployStopsWhenItsHolderLosesTheLock(t *testing.T) {
	t.Parallel()
	loseLock := "IF " + firstTime + " THEN " + strings.Replace(endHolder, "SELECT", "PERFORM", 1) + ";"
	for name, c := range map[string]struct{ middle, rowsAtStop string }{
		"a transaction is cancelled": {"DO $$ BEGIN " + loseLock + " PERFORM pg_sleep(600); END IF; END $$; INSERT INTO t VALUES (2)", "1"},
		"no further step starts":     {"DO $$ BEGIN " + loseLock + " END IF; END $$; INSERT INTO t VALUES (2)", "12"},
		"a statement outside a transaction is finished": {
			"DO $$ BEGIN COMMIT; " + loseLock + " PERFORM pg_sleep(1.5); END IF; INSERT INTO t VALUES (2); END $$", "12",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := overSocket(t)
			scripts := []string{table + "CREATE SEQUENCE s", "INSERT INTO t VALUES (1); COMMIT;" + c.middle + "; COMMIT; INSERT INTO t VALUES (3)"}
			_, err := f.apply(scripts...)
			require.ErrorContains(t, err, "transient: P1017 "+lockWasLost)
			require.ErrorContains(t, err, "migration m2")
			assert.Equal(t, c.rowsAtStop, f.value(rowsInOrder))
			f.mustApply(scripts...)
			assert.Equal(t, "123", f.value(rowsInOrder))
		})
	}
}

func TestMySQLDeployStopsWhenItsHolderLosesTheLock(t *testing.T) {
	f := onMySQL(t, dbtest.MySQL(t))
	deploy := f.mysqlDeploy("CREATE TABLE a (n int); CREATE TABLE b (n int)")
	_, err := deploy.Apply(t.Context(), &observed{Session: f.Open(t), before: func(sql string) {
		if sql == "CREATE TABLE a (n int)" {
			f.Query(t, "KILL "+f.value("SELECT IS_USED_LOCK('prisma_migrate')"))
		}
	}})
	require.ErrorContains(t, err, lockWasLost)
	assert.Empty(t, f.Query(t, "SHOW TABLES LIKE 'b'"))
	require.NoError(t, f.attempt(deploy))
	assert.Equal(t, "m1", f.finished())
}

func TestMySQLAwaitsAWriterOfAnyColumn(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		f := onMySQL(t, server)
		f.Query(t, "CREATE TABLE h (id int PRIMARY KEY, done bool, logs text, KEY (done)); INSERT INTO h VALUES (1, false, '')")
		writer, reader := f.Open(t), f.Open(t)
		require.NoError(t, writer.Exec(t.Context(), "START TRANSACTION", "UPDATE h SET logs = 'x'"))
		name, ended := catalog.Name{Namespace: f.value("SELECT DATABASE()"), Name: "h"}, make(chan error, 1)
		go func() { ended <- mysql.Dialect{}.ScriptServer(nil).AwaitWriters(t.Context(), reader, name) }()
		select {
		case err := <-ended:
			require.Fail(t, "it did not wait", "%v", err)
		case <-time.After(200 * time.Millisecond):
		}
		require.NoError(t, writer.Commit(t.Context()))
		require.NoError(t, <-ended)
	})
}

func TestALedgersOwnLockIsHeld(t *testing.T) {
	for name, c := range map[string]struct {
		f     *fixture
		taken string
	}{
		"PostgreSQL": {overSocket(t), "SELECT (NOT pg_try_advisory_lock(41))::int"},
		"MySQL":      {onMySQL(t, dbtest.MySQL(t)), "SELECT IS_USED_LOCK('other tool') IS NOT NULL"},
	} {
		server := c.f.Dialect.(history.Dialect).ScriptServer(nil)
		for taken, lock := range map[string]history.Lock{"1": {AdvisoryKeys: []int64{41}, Name: "other tool"}, "0": {}} {
			first, second := c.f.Open(t), c.f.Open(t)
			require.NoError(t, first.Begin(t.Context()))
			require.NoError(t, second.Begin(t.Context()))
			locked, err := server.TryLock(t.Context(), first, lock)
			require.NoError(t, err)
			require.True(t, locked)
			locked, err = server.TryLock(t.Context(), second, lock)
			require.NoError(t, err)
			assert.False(t, locked, "%s let in a second deploy", name)
			assert.Equal(t, taken, c.f.value(c.taken), name)
			first.Close(t.Context())
			second.Close(t.Context())
		}
	}
}
