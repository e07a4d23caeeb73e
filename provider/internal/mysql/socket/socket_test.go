package socket_test

import (
	"context"
	"net"
	"os"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql/socket"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func reach(t *testing.T, url string, fields connection.Fields) *socket.Database {
	params, problems := connection.Resolve(url, fields)
	require.Empty(t, problems)
	security, err := params.TLS("")
	require.NoError(t, err)
	database, err := socket.New(params, security, nil)
	require.NoError(t, err)
	return database
}

func open(t *testing.T, url string, fields connection.Fields) session.Session {
	db, err := reach(t, url, fields).Connect(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close(t.Context()) })
	return db
}

func TestStatementsStopAtTheFirstRejection(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		db := open(t, server.NewDatabase(t), connection.Fields{Host: server.Socket()})
		results, err := db.Query(t.Context(), "SELECT CHAR_LENGTH('🙂'), NULL, '?'", "SELECT * FROM absent", "SELECT 3")
		assert.Equal(t, []session.Rows{{{"1", "", "?"}}}, results)
		var rejection *session.Error
		require.ErrorAs(t, err, &rejection)
		assert.Equal(t, []any{1, 1146, "42S02"}, []any{rejection.Index, rejection.Number, rejection.State})

		assert.ErrorContains(t, db.Exec(t.Context(), "DO 1; DO 2"), "1064")
		err = db.Exec(t.Context(), "CREATE TABLE t (a varchar(20) PRIMARY KEY)", "INSERT INTO t VALUES ('private'), ('private')")
		assert.ErrorContains(t, err, "Duplicate entry for key")
		assert.NotContains(t, err.Error(), "private")

		file := filepath.Join(t.TempDir(), "rows")
		require.NoError(t, os.WriteFile(file, []byte("row\n"), 0o600))
		assert.Error(t, db.Exec(t.Context(), "LOAD DATA LOCAL INFILE '"+file+"' INTO TABLE t"))
	})
}

func TestLoginMistakesArePermanentAndTheDatabaseCanBeMade(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		url := server.URL("")
		for code, fields := range map[string]connection.Fields{
			"P1000": {Database: "mysql", Password: "wrong"}, "P1003": {Database: "absent"},
			"P1011": {Database: "mysql", SSLMode: "require"},
		} {
			_, err := reach(t, url, fields).Connect(t.Context())
			assert.ErrorContains(t, err, "permanent: "+code)
		}
		database := reach(t, url, connection.Fields{Database: "a`é b"})
		admin, err := database.ConnectToServer(t.Context())
		require.NoError(t, err)
		defer admin.Close(t.Context())
		for _, want := range []bool{true, false} {
			created, err := database.Create(t.Context(), admin)
			require.NoError(t, err)
			assert.Equal(t, want, created)
		}
		open(t, url, connection.Fields{Database: "a`é b"})
	})
}

func TestRefusalsInPlaceOfAGreeting(t *testing.T) {
	for number, want := range map[uint16]string{
		1129: "(?s)permanent: P1010.*max_connect_errors.*FLUSH HOSTS",
		1040: "(?s)transient: .*no connection to spare", 1053: "transient: P1001",
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		go func() {
			defer listener.Close()
			if client, err := listener.Accept(); err == nil {
				_, _ = client.Write(dbtest.MySQLRefusal(number, "refused"))
				_ = client.Close()
			}
		}()
		_, err = reach(t, "mysql://u@"+listener.Addr().String()+"/d", connection.Fields{}).Connect(t.Context())
		require.Error(t, err)
		assert.Regexp(t, want, err.Error())
		assert.Equal(t, number == 1053, failure.From(err).Asleep)
	}
}

func TestCancellingKillsTheStatement(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		url := server.NewDatabase(t)
		// Unlike a wait, work goes on when its client hangs up.
		const endless = "DO BENCHMARK(1000000000000, MD5('x'))"
		running := func() bool {
			return len(dbtest.Query(t, url, "SELECT id FROM information_schema.processlist WHERE info LIKE 'DO BENCHMARK%'")) > 0
		}
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			defer cancel()
			assert.Eventually(t, running, time.Minute, 10*time.Millisecond)
		}()
		require.Error(t, open(t, url, connection.Fields{}).Exec(ctx, endless))
		assert.False(t, running())
	})
}

func TestProbeWriteSeesAReadOnlyServer(t *testing.T) {
	dbtest.EachPrivateMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		url := server.NewDatabase(t)
		dbtest.Exec(t, url, "CREATE USER app IDENTIFIED BY 'pw'; GRANT ALL ON "+path.Base(url)+".* TO app; SET GLOBAL read_only = 1")
		defer dbtest.Exec(t, url, "DROP USER app")
		app := connection.Fields{Username: "app", Password: "pw"}
		database := reach(t, url, app)
		assert.True(t, database.Probe(t.Context()))
		assert.False(t, database.ProbeWrite(t.Context()))
		assert.Regexp(t, "(?s)^transient.*failover", open(t, url, app).Exec(t.Context(), "CREATE TABLE t (a int)"))
		dbtest.Exec(t, url, "SET GLOBAL read_only = 0")
		assert.True(t, database.ProbeWrite(t.Context()))
		assert.Empty(t, dbtest.Query(t, url, "SHOW TABLES"))
	})
}

// A server never blocks 127.0.0.1, but it counts the logins for which it would block another address.
func TestProbesLeaveNoLoginHalfDone(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		url := server.NewDatabase(t)
		aborted := func() string { return dbtest.Query(t, url, "SHOW GLOBAL STATUS LIKE 'Aborted_connects'")[0][1] }
		proxy, before := dbtest.NewProxy(t, url), aborted()
		database := reach(t, proxy.URL, connection.Fields{})
		for range 110 {
			require.True(t, database.Probe(t.Context()))
		}
		assert.Equal(t, before, aborted())

		proxy.Sleep(dbtest.Hold)
		for range 110 {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Millisecond)
			require.False(t, database.Probe(ctx))
			cancel()
		}
		assert.Less(t, proxy.Connections()-110, 50, "held probes share a connection")
		proxy.Wake()
		assert.Eventually(t, func() bool { return database.Probe(t.Context()) }, time.Minute, time.Millisecond)
	})
}

func TestTLSModes(t *testing.T) {
	ca, key := dbtest.SelfSigned(t)
	stranger, _ := dbtest.SelfSigned(t)
	server := dbtest.OracleMySQL.Private(t, dbtest.Options{
		Settings: []string{"tls-version=TLSv1.2,TLSv1.3", "ssl-cert=cert.pem", "ssl-key=key.pem"},
		Files:    map[string]string{"cert.pem": ca, "key.pem": key},
	})
	url := server.NewDatabase(t)
	for _, fields := range []connection.Fields{
		{SSLMode: "disable"}, {}, {SSLMode: "require"}, {SSLMode: "verify-ca", CACert: ca},
		{SSLMode: "verify-full", CACert: ca, Host: "localhost"},
	} {
		found, err := open(t, url, fields).Query(t.Context(), "SHOW SESSION STATUS LIKE 'Ssl_cipher'")
		require.NoError(t, err)
		assert.Equal(t, fields.SSLMode == "disable", found[0][0][1] == "", fields.SSLMode)
	}
	for _, fields := range []connection.Fields{
		{SSLMode: "verify-ca", CACert: stranger}, {SSLMode: "verify-full", CACert: ca}, {CACert: stranger},
	} {
		_, err := reach(t, url, fields).Connect(t.Context())
		assert.ErrorContains(t, err, "permanent: P1011", fields.SSLMode)
	}
}
