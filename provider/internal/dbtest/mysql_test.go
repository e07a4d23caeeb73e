package dbtest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestMySQLScriptsGiveTheirLastRowsOrTheirError(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		url := server.NewDatabase(t)
		require.Equal(t, [][]string{{"1", ""}},
			dbtest.Query(t, url, "SELECT 7; CREATE TABLE t (a int, b int); INSERT INTO t VALUES (1, NULL); SELECT * FROM t;\n"))
		_, err := dbtest.Run(t.Context(), url, "SELECT 1; DO 1; SELECT * FROM absent")
		require.ErrorContains(t, err, "1146")
	})
}
