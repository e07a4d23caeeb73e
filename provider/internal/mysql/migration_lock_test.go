package mysql_test

import (
	"context"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

func tryLock(t *testing.T, db session.Session) bool {
	t.Helper()
	locked, err := mysql.Dialect{}.Server(nil).Lock(t.Context(), db)
	require.NoError(t, err)
	return locked
}

func unlock(t *testing.T, db session.Session) {
	t.Helper()
	require.NoError(t, mysql.Dialect{}.Server(nil).Release(t.Context(), db))
}

// queueAsPrisma asks for the lock as Prisma does, and gives the answer once there is one.
func queueAsPrisma(t *testing.T, d pushtest.Database, db session.Session) <-chan error {
	answer := make(chan error, 1)
	go func() { answer <- db.Exec(context.WithoutCancel(t.Context()), "SELECT GET_LOCK('prisma_migrate', 60)") }()
	require.Eventually(t, func() bool {
		return len(d.Query(t, "SELECT ID FROM information_schema.PROCESSLIST WHERE STATE = 'User lock' AND INFO LIKE 'SELECT GET%'")) > 0
	}, time.Minute, 5*time.Millisecond)
	return answer
}

func TestTenantsShareThePrismaLock(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		a, b := pushtest.OnMySQL(t, server), pushtest.OnMySQL(t, server)
		first, second, prisma := a.Open(t), b.Open(t), b.Open(t)
		require.True(t, tryLock(t, first))
		assert.False(t, tryLock(t, a.Open(t)), "one database, two runs")

		b.Converge(t, second, model("a Int?"), push.Options{})
		assert.Empty(t, b.Query(t, "SELECT ID FROM information_schema.PROCESSLIST WHERE STATE = 'User lock'"),
			"a standby outlived its push")

		deploy, prismaLock := mysql.Dialect{}.ScriptServer(nil), history.Lock{Name: "prisma_migrate"}
		locked, err := deploy.TryLock(t.Context(), second, prismaLock)
		require.NoError(t, err)
		require.True(t, locked)
		assert.False(t, tryLock(t, b.Open(t)), "a push beside a deploy")
		answer := queueAsPrisma(t, b, prisma)
		unlock(t, first)
		holder := "SELECT INFO LIKE 'DO %' FROM information_schema.PROCESSLIST WHERE ID = IS_USED_LOCK('prisma_migrate')"
		assert.Equal(t, [][]string{{"1"}}, b.Query(t, holder), "the standby has the lock, and not Prisma")

		deploy.Unlock(t.Context(), second, prismaLock)
		require.NoError(t, <-answer)
		assert.False(t, tryLock(t, first), "Prisma has the lock")
		require.NoError(t, prisma.Exec(t.Context(), "DO RELEASE_LOCK('prisma_migrate')"))
		assert.True(t, tryLock(t, first))
	})
}

func TestRunWaitsWhereItCannotKeepPrismaOut(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		a, b, c := pushtest.OnMySQL(t, server), pushtest.OnMySQL(t, server), pushtest.OnMySQL(t, server)
		first := a.Open(t)
		require.True(t, tryLock(t, first))

		dbtest.Exec(t, server.URL(""), "ALTER USER "+path.Base(c.URL)+" WITH MAX_USER_CONNECTIONS 1")
		assert.False(t, tryLock(t, c.Open(t)), "there is no connection for a standby")

		answer := queueAsPrisma(t, b, b.Open(t))
		assert.False(t, tryLock(t, b.Open(t)), "Prisma is ahead in the queue")
		unlock(t, first)
		require.NoError(t, <-answer)
	})
}

func TestStandbyEndsWithItsRunsConnection(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		a, b := pushtest.OnMySQL(t, server), pushtest.OnMySQL(t, server)
		first, second := a.Open(t), b.Open(t)
		require.True(t, tryLock(t, first))
		require.True(t, tryLock(t, second))
		first.Close(t.Context())
		second.Close(t.Context())
		assert.Equal(t, [][]string{{"1"}}, a.Query(t, "SELECT GET_LOCK('prisma_migrate', 60)"))
	})
}
