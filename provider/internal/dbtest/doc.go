// Package dbtest gives tests and the demo real, throwaway databases, and ways to put them to sleep.
//
// A test package shares one server, and each test takes a database of its own:
//
//	func TestMain(m *testing.M) { dbtest.Main(m) }
//
//	func TestColdStart(t *testing.T) {
//		url := dbtest.Postgres(t).NewDatabase(t)
//		proxy := dbtest.NewProxy(t, url)
//		proxy.Sleep(dbtest.Refuse)
//		// Connect to proxy.URL, call proxy.Wake, then look with dbtest.Query(t, url, ...).
//	}
//
// PostgreSQL's programs come from $DBMIGRATE_TEST_PG_BIN, else from an installation, else from a download.
// MySQL's and MariaDB's come from $DBMIGRATE_TEST_MYSQL_BIN and $DBMIGRATE_TEST_MARIADB_BIN, else from an installation.
package dbtest
