package pushtest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql/socket"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// mysqlFingerprint writes a query over every table's rows and the catalog, and runs it.
const mysqlFingerprint = `SET group_concat_max_len = 1000000;
SELECT GROUP_CONCAT('SELECT MD5(CONCAT_WS(0x2c, ', cells, ')) FROM "', REPLACE(name, '"', '""'),
  '" UNION ALL ' SEPARATOR '') INTO @rows FROM (
  SELECT table_name AS name,
    GROUP_CONCAT('QUOTE(CAST("', REPLACE(column_name, '"', '""'), '" AS BINARY))' ORDER BY ordinal_position) AS cells
  FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name IN (
    SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE') GROUP BY table_name) t;
SET @query = CONCAT(COALESCE(@rows, ''), '
  SELECT MD5(CONCAT_WS(0x2c, table_name, column_name, ordinal_position, column_type,
    is_nullable, HEX(column_default), extra, collation_name))
    FROM information_schema.columns WHERE table_schema = DATABASE()
  UNION ALL SELECT MD5(CONCAT_WS(0x2c, table_name, index_name, seq_in_index, column_name, non_unique, sub_part))
    FROM information_schema.statistics WHERE table_schema = DATABASE()
  UNION ALL SELECT MD5(CONCAT_WS(0x2c, table_name, constraint_name))
    FROM information_schema.table_constraints WHERE table_schema = DATABASE()
  ORDER BY 1');
PREPARE fingerprint FROM @query; EXECUTE fingerprint`

// MySQL returns a new database on the shared MySQL.
func MySQL(t testing.TB) Database { return OnMySQL(t, dbtest.MySQL(t)) }

// MariaDB returns a new database on the shared MariaDB.
func MariaDB(t testing.TB) Database { return OnMySQL(t, dbtest.MariaDB(t)) }

// OnMySQL returns a new database, whose user has every privilege on it and none on the server.
// Its Query takes names in double quotes, as the other dialects' do.
func OnMySQL(t testing.TB, server *dbtest.MySQLServer) Database {
	name := server.NewName()
	dbtest.Exec(t, server.URL(""),
		"CREATE DATABASE "+name+"; CREATE USER "+name+" IDENTIFIED BY 'app-password'; GRANT ALL ON "+name+".* TO "+name)
	url := "mysql://" + name + ":app-password@" + server.Addr() + "/" + name
	return Database{
		Provider: psl.MySQL, Dialect: mysql.Dialect{}, URL: url, Fingerprint: mysqlFingerprint,
		Server: dbtest.Query(t, url,
			"SELECT CONCAT(IF(VERSION() LIKE '%MariaDB%', 'mariadb-', 'mysql-'), SUBSTRING_INDEX(VERSION(), '.', 2))")[0][0],
		Open: func(t testing.TB) session.Session { return OpenMySQL(t, url) },
		Query: func(t testing.TB, script string) [][]string {
			return dbtest.Query(t, url, "SET sql_mode = CONCAT(@@sql_mode, ',ANSI_QUOTES'); "+script)
		},
	}
}

// OpenMySQL connects over a socket, until the test ends.
func OpenMySQL(t testing.TB, url string) session.Session {
	params, problems := connection.Resolve(url, connection.Fields{})
	require.Empty(t, problems)
	database, err := socket.New(params, nil, nil)
	require.NoError(t, err)
	db, err := database.Connect(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { db.Close(t.Context()) })
	return db
}
