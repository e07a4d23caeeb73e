package history_test

import (
	"fmt"
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws/dataapi"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// folder names its migrations m1, m2 and so on.
func folder(scripts ...string) *history.Folder {
	f := &history.Folder{}
	for i, script := range scripts {
		f.Migrations = append(f.Migrations, history.NewMigration(fmt.Sprint("m", i+1), script))
	}
	return f
}

// fixture is an empty database, and how to deploy to it.
type fixture struct {
	pushtest.Database
	t       *testing.T
	dialect postgres.Dialect
	options history.Options
	api     *dataapitest.Server
	mysql   *dbtest.MySQLServer
}

func overSocket(t *testing.T) *fixture { return &fixture{Database: pushtest.Postgres(t), t: t} }

func overDataAPI(t *testing.T) *fixture {
	f := overSocket(t)
	f.api = dataapitest.New(t, f.URL, dataapitest.Options{})
	database := dataapi.New(f.api.Config(), f.apiTarget(), dataapi.PostgreSQL)
	f.Open = func(t testing.TB) session.Session {
		db, err := database.Connect(t.Context())
		require.NoError(t, err)
		t.Cleanup(func() { db.Close(t.Context()) })
		return db
	}
	return f
}

func (f *fixture) apiTarget() dataapi.Target {
	return dataapi.Target{ClusterARN: "cluster", SecretARN: "secret", Database: path.Base(f.URL)}
}

func overBoth(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	t.Run("socket", func(t *testing.T) { test(t, overSocket(t)) })
	t.Run("data API", func(t *testing.T) { test(t, overDataAPI(t)) })
}

func (f *fixture) deploy(migrations *history.Folder) *history.Deploy {
	d, err := formats.NewDeploy(f.dialect, migrations, f.options, formats.Settings{})
	require.NoError(f.t, err)
	return d
}

func (f *fixture) apply(scripts ...string) (history.Result, error) {
	db := f.Open(f.t)
	defer db.Close(f.t.Context())
	return f.deploy(folder(scripts...)).Apply(f.t.Context(), db)
}

func (f *fixture) mustApply(scripts ...string) history.Result {
	f.t.Helper()
	result, err := f.apply(scripts...)
	require.NoError(f.t, err)
	return result
}

func (f *fixture) value(query string) string { return f.Query(f.t, query)[0][0] }

// rows spells the history as name:state.
func (f *fixture) rows() string {
	return f.value(`SELECT string_agg(migration_name || CASE WHEN rolled_back_at IS NOT NULL THEN ':undone'
		WHEN finished_at IS NULL THEN ':failed' ELSE ':' || applied_steps_count END, ' ' ORDER BY started_at) FROM _prisma_migrations`)
}

func requireCode(t *testing.T, err error, code string, phrases ...string) {
	t.Helper()
	require.Error(t, err)
	require.Equal(t, code, failure.From(err).Code, err.Error())
	require.Equal(t, failure.Permanent, failure.From(err).Kind)
	for _, phrase := range phrases {
		require.ErrorContains(t, err, phrase)
	}
}
