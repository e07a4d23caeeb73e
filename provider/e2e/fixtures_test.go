package e2e_test

import (
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

// users is a schema of one model, User, with an id and the given fields.
func users(fields ...string) string {
	schema := "datasource db {\n  provider = \"postgresql\"\n}\n\nmodel User {\n  id Int @id\n"
	for _, field := range fields {
		schema += "  " + field + "\n"
	}
	return schema + "}\n"
}

// database returns a new database's own URL, and a proxy in front of it.
func database(t *testing.T) (string, *dbtest.Proxy) {
	t.Helper()
	url := dbtest.Postgres(t).NewDatabase(t)
	return url, dbtest.NewProxy(t, url)
}

// columns lists a database's columns as table.column.
func columns(t *testing.T, url string) []string {
	t.Helper()
	var names []string
	for _, row := range dbtest.Query(t, url, `SELECT table_name || '.' || column_name FROM information_schema.columns
		WHERE table_schema = 'public' ORDER BY table_name, ordinal_position`) {
		names = append(names, row[0])
	}
	return names
}

// impatient retries give up after two attempts, without a real wait.
var impatient = object{"maxAttempts": 2, "initialDelay": "10ms", "maxDelay": "10ms", "previewWait": "300ms"}
