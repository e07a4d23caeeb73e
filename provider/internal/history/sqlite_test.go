package history_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlite"
)

func onSQLite(t *testing.T) *fixture { return &fixture{Database: pushtest.SQLite(t), t: t} }

func (f *fixture) sqliteDeploy(scripts ...string) *history.Deploy {
	d, err := formats.NewDeploy(sqlite.Dialect{}, folder(scripts...), f.options, formats.Settings{})
	require.NoError(f.t, err)
	return d
}

func TestSQLiteRivalsTakeTurnsAroundAVacuum(t *testing.T) {
	f, scripts := onSQLite(t), []string{table}
	for i := range 20 {
		scripts = append(scripts, fmt.Sprintf("INSERT INTO t VALUES (%d); VACUUM", i))
	}
	var rivals sync.WaitGroup
	for range 4 {
		db := f.Open(t)
		rivals.Go(func() {
			_, err := f.sqliteDeploy(scripts...).Apply(t.Context(), db)
			assert.NoError(t, err)
		})
	}
	rivals.Wait()
	assert.Equal(t, "20", f.value("SELECT count(*) FROM t"))
	files, err := filepath.Glob(strings.TrimPrefix(f.URL, "file:") + "*")
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestSQLiteSendsAVacuumAgainThatFoundTheFileBusy(t *testing.T) {
	f := onSQLite(t)
	const script = table + "INSERT INTO t VALUES (1); VACUUM; INSERT INTO t VALUES (2)"
	db, application := f.Open(t), f.Open(t)
	require.NoError(t, db.Exec(t.Context(), "PRAGMA busy_timeout = 0"))
	deploy := f.sqliteDeploy(script)
	_, err := deploy.Apply(t.Context(), &observed{Session: db, before: func(sql string) {
		if sql == "VACUUM" {
			require.NoError(t, application.Exec(t.Context(), "BEGIN IMMEDIATE"))
		}
	}})
	require.Equal(t, failure.Transient, failure.From(err).Kind, err)
	require.NoError(t, application.Rollback(t.Context()))
	require.NoError(t, f.attempt(deploy))
	assert.Equal(t, "1,2", f.value("SELECT group_concat(n) FROM t"))
}
