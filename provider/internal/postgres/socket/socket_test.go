package socket_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres/socket"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func database(t *testing.T, url string, fields connection.Fields, dial socket.Dialer) *socket.Database {
	params, problems := connection.Resolve(url, fields)
	require.Empty(t, problems)
	security, err := params.TLS("")
	require.NoError(t, err)
	db, err := socket.New(params, security, dial)
	require.NoError(t, err)
	return db
}

func connect(t *testing.T, url string) session.Session {
	db, err := database(t, url, connection.Fields{}, nil).Connect(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close(t.Context()) })
	return db
}

func TestARejectionHasItsPlaceAndNoRowValues(t *testing.T) {
	db := connect(t, dbtest.Postgres(t).NewDatabase(t))
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE t (v text UNIQUE)", "INSERT INTO t VALUES ('private')"))
	for _, bad := range []string{
		"INSERT INTO t SELECT v FROM t", "SELEC", "SELECT 1/(3-n) FROM generate_series(1, 5) n", "SELECT 1; SELECT 2",
	} {
		rows, err := db.Query(t.Context(), "SELECT 'é', NULL", "SELECT 1 WHERE false", bad, "SELECT 4")
		var rejection *session.Error
		require.ErrorAs(t, err, &rejection, bad)
		assert.Equal(t, 2, rejection.Index, bad)
		assert.Equal(t, []session.Rows{{{"é", ""}}, nil}, rows)
		assert.Equal(t, failure.Permanent, failure.From(err).Kind)
		assert.NotContains(t, err.Error(), "private")
	}
	assert.ErrorContains(t, db.Exec(t.Context(), "SELECT '\x00'"), "NUL")
}

func TestAPipelineLargerThanTheSocketsBuffers(t *testing.T) {
	db := connect(t, dbtest.Postgres(t).NewDatabase(t))
	rows, err := db.Query(t.Context(), slices.Repeat([]string{"SELECT '" + strings.Repeat("x", 4000) + "'"}, 5000)...)
	require.NoError(t, err)
	assert.Len(t, rows, 5000)
}

func TestAFailedTransactionDoesNotCommit(t *testing.T) {
	db := connect(t, dbtest.Postgres(t).NewDatabase(t))
	require.NoError(t, db.Begin(t.Context()))
	require.Error(t, db.Exec(t.Context(), "SELECT 1/0"))
	assert.Error(t, db.Commit(t.Context()))
	assert.NoError(t, db.Rollback(t.Context()))
}

func TestCancellingLeavesNothingOnTheServer(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	db := connect(t, url)
	require.NoError(t, db.Begin(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	require.Error(t, db.Exec(ctx, "SELECT pg_advisory_xact_lock(1)", "SELECT pg_sleep(600)"))
	db.Close(ctx)
	assert.Equal(t, [][]string{{"t"}}, dbtest.Query(t, url, "SELECT pg_try_advisory_lock(1)"))
}

func TestTheEnvironmentIsIgnored(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	for name, value := range map[string]string{
		"PGHOST": "/nowhere,/else", "PGPORT": "1", "PGDATABASE": "template1", "PGUSER": "other", "PGPASSWORD": dbtest.Password,
		"PGOPTIONS": "-c search_path=other", "PGSSLMODE": "verify-full", "PGSSLROOTCERT": "/nowhere", "PGSSLCERT": "/nowhere",
		"PGTARGETSESSIONATTRS": "standby", "PGCHANNELBINDING": "require", "PGREQUIREAUTH": "md5", "PGCONNECT_TIMEOUT": "x",
	} {
		t.Setenv(name, value)
	}
	rows, err := connect(t, url).Query(t.Context(), "SELECT current_database(), current_schema()")
	require.NoError(t, err)
	assert.Equal(t, []string{url[strings.LastIndex(url, "/")+1:], "public"}, rows[0][0])

	_, err = database(t, strings.Replace(url, ":"+dbtest.Password, "", 1), connection.Fields{}, nil).Connect(t.Context())
	assert.True(t, failure.HasCode(err, "P1000"), err)
}

func TestAUnixSocketThatIsNotThereIsUnreachable(t *testing.T) {
	_, err := database(t, "postgres://u@localhost/d?host="+t.TempDir(), connection.Fields{}, nil).Connect(t.Context())
	assert.True(t, failure.HasCode(err, "P1001"), err)
}

func TestCreate(t *testing.T) {
	server := dbtest.Postgres(t)
	db := database(t, server.URL("unused"), connection.Fields{Database: server.NewName() + `"; Ü`}, nil)
	_, err := db.Connect(t.Context())
	require.True(t, failure.HasCode(err, "P1003"), err)

	admin, err := db.ConnectToServer(t.Context())
	require.NoError(t, err)
	defer admin.Close(t.Context())
	for _, want := range []bool{true, false} {
		created, err := db.Create(t.Context(), admin)
		require.NoError(t, err)
		assert.Equal(t, want, created)
	}
	made, err := db.Connect(t.Context())
	require.NoError(t, err)
	made.Close(t.Context())

	require.NoError(t, admin.Exec(t.Context(), "SET ROLE pg_monitor"))
	_, err = database(t, server.URL(server.NewName()), connection.Fields{}, nil).Create(t.Context(), admin)
	assert.ErrorContains(t, err, "CREATEDB")
}

func TestAProbeSendsNoPasswordAndDialsOnce(t *testing.T) {
	server := dbtest.Postgres(t)
	user := server.NewName()
	proxy := dbtest.NewProxy(t, server.URL("postgres"))
	db := database(t, proxy.URL, connection.Fields{Username: user}, nil)
	assert.True(t, db.Probe(t.Context()))
	proxy.Sleep(dbtest.Starting)
	assert.False(t, db.Probe(t.Context()))
	assert.Equal(t, 2, proxy.Connections())
	assert.NotContains(t, server.Log(), fmt.Sprintf("authentication failed for user %q", user))
}
