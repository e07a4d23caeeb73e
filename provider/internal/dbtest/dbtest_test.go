package dbtest_test

import (
	"context"
	"net"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestServerAsksForThePassword(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	assert.Equal(t, [][]string{{"1", ""}}, dbtest.Query(t, url, "SELECT 1, NULL"))
	_, err := dbtest.Run(t.Context(), strings.Replace(url, dbtest.Password, "wrong", 1), "SELECT 1")
	assert.ErrorContains(t, err, "28P01")
}

func TestPrivateServerTakesSettingsAndLeavesNothing(t *testing.T) {
	server := dbtest.PrivatePostgres(t, dbtest.Options{Settings: []string{"max_connections=7"}})
	assert.Equal(t, [][]string{{"7"}}, dbtest.Query(t, server.URL("postgres"), "SHOW max_connections"))
	server.Stop()
	assert.NoDirExists(t, server.Dir)
}

func TestProxyFailsInEachModeUntilWoken(t *testing.T) {
	for mode, want := range map[dbtest.Mode]string{
		dbtest.Refuse: syscall.ECONNREFUSED.Error(), dbtest.Hold: "timeout", dbtest.Starting: "57P03", dbtest.Cut: "",
	} {
		t.Run(string(mode), func(t *testing.T) {
			proxy := dbtest.NewProxy(t, dbtest.Postgres(t).NewDatabase(t))
			proxy.Sleep(mode)
			_, err := dbtest.Run(t.Context(), proxy.URL+"?connect_timeout=1", "CREATE TEMP TABLE t ()")
			require.ErrorContains(t, err, want)
			proxy.Wake()
			dbtest.Exec(t, proxy.URL, "CREATE TABLE t ()")
		})
	}
}

func TestHeldConnectionIsServedAfterTheWake(t *testing.T) {
	proxy := dbtest.NewProxy(t, dbtest.Postgres(t).NewDatabase(t))
	proxy.Sleep(dbtest.Hold)
	time.AfterFunc(100*time.Millisecond, proxy.Wake)
	dbtest.Exec(t, proxy.URL+"?sslmode=disable", "SELECT 1")
	assert.Equal(t, 1, proxy.Connections())
}

func TestCutOnceAfterHidesAnOutcome(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	proxy := dbtest.NewProxy(t, url)
	proxy.CutOnceAfter("COMMIT")
	conn, err := pgconn.Connect(t.Context(), proxy.URL)
	require.NoError(t, err)
	// pgconn cancels the statement of a broken connection, which must not get through.
	proxy.Sleep(dbtest.Refuse)
	require.Error(t, conn.Exec(t.Context(), "BEGIN; CREATE TABLE t (); COMMIT").Close())
	<-conn.CleanupDone()
	proxy.Wake()
	assert.Eventually(t, func() bool {
		_, err := dbtest.Run(t.Context(), proxy.URL, "BEGIN; TABLE t; COMMIT")
		return err == nil
	}, 10*time.Second, 20*time.Millisecond)
}

func TestDialersFailUntilWoken(t *testing.T) {
	config, err := pgconn.ParseConfig(dbtest.Postgres(t).URL("postgres"))
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = dbtest.DropPackets().DialContext(ctx, "tcp", dbtest.Postgres(t).Addr())
	require.ErrorIs(t, err, context.DeadlineExceeded)

	dialer := dbtest.FailDNS()
	config.DialFunc = dialer.DialContext
	_, err = pgconn.ConnectConfig(t.Context(), config)
	require.ErrorAs(t, err, new(*net.DNSError))
	dialer.Wake()
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))
}
