package pushtest

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlite"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlite/file"
)

// SQLite returns a new database in a file of its own.
func SQLite(t testing.TB) Database {
	path := filepath.Join(t.TempDir(), "test.db")
	database := file.New(path)
	_, err := database.Create(t.Context(), nil)
	require.NoError(t, err)
	open := func(t testing.TB) session.Session {
		db, err := database.Connect(t.Context())
		require.NoError(t, err)
		t.Cleanup(func() { db.Close(t.Context()) })
		require.NoError(t, db.Exec(t.Context(), "PRAGMA synchronous = OFF"))
		return db
	}
	return Database{
		Provider: psl.SQLite, Dialect: sqlite.Dialect{}, URL: "file:" + path, Open: open, Server: "sqlite",
		Query: func(t testing.TB, script string) [][]string {
			db := open(t)
			defer db.Close(t.Context())
			var results []session.Rows
			for statement, err := range history.Statements(sqlite.Dialect{}.Split(script, catalog.Name{})) {
				require.NoError(t, err)
				results, err = db.Query(t.Context(), statement.SQL)
				require.NoError(t, err, statement.SQL)
			}
			return results[0]
		},
		Fingerprint: "SELECT hex(data) FROM sqlite_dbpage",
	}
}
