package dataapi_test

import (
	"context"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws/dataapi"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

func openMySQL(t *testing.T, options dataapitest.Options) (session.Session, *dataapitest.Server, string) {
	url := dbtest.MySQL(t).NewDatabase(t)
	db, api := connectMySQL(t, url, options)
	return db, api, url
}

func connectMySQL(t testing.TB, url string, options dataapitest.Options) (session.Session, *dataapitest.Server) {
	api := dataapitest.New(t, url, options)
	target := dataapi.Target{ClusterARN: clusterARN, SecretARN: secretARN, Database: path.Base(url)}
	db, err := dataapi.New(api.Config(), target, dataapi.MySQL).Connect(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close(t.Context()) })
	return db, api
}

func TestMySQLCases(t *testing.T) {
	for _, folder := range []string{"mysql", "shared"} {
		pushtest.RunCases(t, folder, func(t testing.TB) pushtest.Database {
			d := pushtest.MySQL(t)
			d.Open = func(t testing.TB) session.Session {
				db, _ := connectMySQL(t, d.URL, dataapitest.Options{})
				return db
			}
			return d
		})
	}
}

func TestMySQLTenantsDoNotWaitForEachOther(t *testing.T) {
	first, _, _ := openMySQL(t, dataapitest.Options{})
	second, _, url := openMySQL(t, dataapitest.Options{})
	for _, db := range []session.Session{first, second} {
		require.NoError(t, session.BeginLocked(t.Context(), db, mysql.Dialect{}.Server(nil).Lock, func(string) { t.Error("had to wait") }))
	}
	require.NoError(t, mysql.Dialect{}.Server(nil).Release(t.Context(), first))
	assert.Equal(t, [][]string{{"0"}}, dbtest.Query(t, url, "SELECT IS_FREE_LOCK('prisma_migrate')"))
	require.NoError(t, mysql.Dialect{}.Server(nil).Release(t.Context(), second))
	assert.Equal(t, [][]string{{"1"}}, dbtest.Query(t, url, "SELECT GET_LOCK('prisma_migrate', 10)"))
}

func TestMySQLKeepsWithinTheLimits(t *testing.T) {
	db, _, url := openMySQL(t, dataapitest.Options{})
	long := strings.Repeat("é:a", 40000)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE t (`a:b` longtext)", "INSERT INTO t VALUES ('"+long+"')"))
	assert.Equal(t, [][]string{{long}}, dbtest.Query(t, url, "SELECT * FROM t"))

	found, err := db.Query(t.Context(),
		"WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600) SELECT i, REPEAT('x', 2000) FROM n ORDER BY i")
	require.NoError(t, err)
	require.Len(t, found[0], 600)
	assert.Equal(t, "600", found[0][599][0])
}

func TestMySQLErrorsGoByTheirNumber(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		db, _, _ := openMySQL(t, dataapitest.Options{Legacy: legacy})
		var rejection *session.Error
		require.ErrorAs(t, db.Exec(t.Context(), "DO 1", "DROP TABLE absent"), &rejection)
		assert.Equal(t, []int{1, 1051}, []int{rejection.Index, rejection.Number})
		assert.ErrorContains(t, db.Exec(t.Context(), "SIGNAL SQLSTATE '40001' SET MYSQL_ERRNO = 1213"), "transient")
		assert.ErrorContains(t, db.Exec(t.Context(), "KILL CONNECTION_ID()"), "1317")
		assert.ErrorContains(t, db.Exec(t.Context(), "DO 1"), "transient: P1001")
	}
}

func TestMySQLStatementThatOutlivesItsCallIsSentOnce(t *testing.T) {
	for _, queue := range []bool{false, true} {
		db, api, url := openMySQL(t, dataapitest.Options{CallLimit: 500 * time.Millisecond, Queue: queue})
		const slow = "CREATE TABLE t (a int PRIMARY KEY) SELECT SLEEP(0.6) AS a"
		assert.ErrorContains(t, db.Exec(t.Context(), slow), "is not known")
		assert.Len(t, dbtest.Query(t, url, "SELECT * FROM t"), 1)
		assert.Equal(t, 1, api.Sent(slow))
		assert.ErrorContains(t, db.Exec(t.Context(), "INSERT INTO t VALUES (SLEEP(0.6))"), "Duplicate entry")
	}
}

func TestMySQLLostRollbackDoesNotBecomeACommit(t *testing.T) {
	db, api, url := openMySQL(t, dataapitest.Options{})
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE t (a int)", "START TRANSACTION", "INSERT INTO t VALUES (1)"))
	api.Sleep()
	require.Error(t, db.Rollback(t.Context()))
	api.Wake()
	require.NoError(t, db.Begin(t.Context()))
	assert.Empty(t, dbtest.Query(t, url, "SELECT * FROM t"))
}

func TestMySQLCloseEndsTheConnection(t *testing.T) {
	db, api, url := openMySQL(t, dataapitest.Options{})
	found, err := db.Query(t.Context(), "SELECT CONNECTION_ID()")
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.Error(t, db.Exec(ctx, "DO SLEEP(600)"))
	db.Close(ctx)
	assert.Equal(t, 1, api.Sent("KILL "+found[0][0][0]))
	assert.Eventually(t, func() bool {
		return len(dbtest.Query(t, url, "SELECT id FROM information_schema.processlist WHERE id = "+found[0][0][0])) == 0
	}, time.Minute, 10*time.Millisecond)
}
