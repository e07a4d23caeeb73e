package history_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws/dataapi"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

func onMySQL(t *testing.T, server *dbtest.MySQLServer) *fixture {
	return &fixture{Database: pushtest.OnMySQL(t, server), t: t, mysql: server}
}

// overMySQL is not parallel, since the lock is one for the whole server.
func overMySQL(t *testing.T, test func(*testing.T, *fixture)) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) { test(t, onMySQL(t, server)) })
	t.Run("data API", func(t *testing.T) {
		f := onMySQL(t, dbtest.MySQL(t))
		api := dataapitest.New(t, f.URL, dataapitest.Options{})
		database := dataapi.New(api.Config(), f.apiTarget(), dataapi.MySQL)
		f.Open = func(t testing.TB) session.Session {
			db, err := database.Connect(t.Context())
			require.NoError(t, err)
			return db
		}
		test(t, f)
		assert.Zero(t, api.Open())
	})
}

func (f *fixture) mysqlDeploy(scripts ...string) *history.Deploy {
	d, err := formats.NewDeploy(mysql.Dialect{}, folder(scripts...), f.options, formats.Settings{})
	require.NoError(f.t, err)
	return d
}

func (f *fixture) attempt(d *history.Deploy) error {
	db := f.Open(f.t)
	defer db.Close(f.t.Context())
	_, err := d.Apply(f.t.Context(), db)
	return err
}

func (f *fixture) finished() string {
	return f.value("SELECT GROUP_CONCAT(migration_name ORDER BY started_at, migration_name) " +
		"FROM _prisma_migrations WHERE finished_at IS NOT NULL")
}

func TestMySQLScriptsShareOneConnection(t *testing.T) {
	overMySQL(t, func(t *testing.T, f *fixture) {
		scripts := []string{
			`SET foreign_key_checks = 0; CREATE TABLE t (a int, at text, FOREIGN KEY (a) REFERENCES later (id));
			CREATE TABLE later (id int PRIMARY KEY);
			CREATE TRIGGER twice BEFORE INSERT ON t FOR EACH ROW BEGIN SET NEW.a = NEW.a * 2; END;
			SET @sql = 'ALTER TABLE t ADD b int'; PREPARE s FROM @sql; EXECUTE s;
			INSERT INTO t (a, at) VALUES (1, '10:30 é'); BEGIN; INSERT INTO t (a) VALUES (2); ROLLBACK;`,
			"-- nothing",
			"LOCK TABLES t WRITE; UPDATE t SET b = 7; UNLOCK TABLES; SET NAMES latin1; USE information_schema",
		}
		for range 2 {
			require.NoError(t, f.attempt(f.mysqlDeploy(scripts...)))
		}
		assert.Equal(t, [][]string{{"2", "10:30 é", "7"}}, f.Query(t, "SELECT * FROM t"))
		assert.Equal(t, "m1,m2,m3", f.finished())
		assert.Empty(t, f.value("SELECT IS_USED_LOCK('prisma_migrate')"))
	})
}

func TestMySQLFailureSaysWhatStuck(t *testing.T) {
	overMySQL(t, func(t *testing.T, f *fixture) {
		f.Query(t, "CREATE TABLE old (a int)")
		scripts := []string{
			"CREATE TABLE old (a int)", "CREATE TABLE t (a int);\nINSERT INTO t VALUES (1);\nALTER TABLE absent ADD a int;\nDROP TABLE t",
		}
		requireCode(t, f.attempt(f.mysqlDeploy(scripts...)), "P3005")
		f.options.Baseline = "m1"
		requireCode(t, f.attempt(f.mysqlDeploy(scripts...)), "P3018", "m2 failed at line 3", "1146", "before line 3 were committed")
		requireCode(t, f.attempt(f.mysqlDeploy(scripts...)), "P3009", "before line 3 were committed")

		db := f.Open(t)
		require.NoError(t, f.mysqlDeploy(scripts...).Resolve(t.Context(), db, "m2", true))
		db.Close(t.Context())
		requireCode(t, f.attempt(f.mysqlDeploy(append(scripts, "DELETE FROM t; DELETE FROM absent")...)), "P3018", "changed nothing")
		assert.Equal(t, "1", f.value("SELECT COUNT(*) FROM t"))
		assert.Equal(t, "m1,m2", f.finished())
	})
}

func TestMySQLCutScriptNeverRunsTwice(t *testing.T) {
	const script = "CREATE TABLE t (a int);\nINSERT INTO t VALUES (1);\nALTER TABLE t ADD b int;\nUPDATE t SET a = a + 1"
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		for _, c := range []struct{ head, at, refusal string }{
			{"", "INSERT INTO t ", ""},
			{"", "UPDATE t ", ""},
			{"", "ALTER TABLE t ", "line 3 runs outside a transaction"},
			{"SET @n = 1; ", "UPDATE t ", "line 1 set was lost"},
		} {
			f := onMySQL(t, server)
			proxy := dbtest.NewProxy(t, f.URL)
			f.Open = func(t testing.TB) session.Session { return pushtest.OpenMySQL(t, proxy.URL) }
			proxy.CutOnceAfter(c.at)
			err := f.attempt(f.mysqlDeploy(c.head + script))
			require.ErrorContains(t, err, "were committed")
			assert.Equal(t, !strings.HasPrefix(c.at, "ALTER"), failure.From(err).Kind == failure.Transient)
			if err = f.attempt(f.mysqlDeploy(c.head + script)); c.refusal != "" {
				assert.ErrorContains(t, err, c.refusal)
				assert.Equal(t, [][]string{{"1"}}, f.Query(t, "SELECT a FROM t"))
				continue
			}
			require.NoError(t, err)
			assert.Equal(t, [][]string{{"2"}}, f.Query(t, "SELECT a FROM t"))
		}
	})
}

func TestMySQLGoesOnAfterAFailover(t *testing.T) {
	dbtest.EachPrivateMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		f := onMySQL(t, server)
		deploy := f.mysqlDeploy("CREATE TABLE t (a int); ALTER TABLE t ADD b int")
		defer dbtest.Exec(t, server.URL(""), "SET GLOBAL read_only = 0")
		_, err := deploy.Apply(t.Context(), demoted{f.Open(t), func() { dbtest.Exec(t, server.URL(""), "SET GLOBAL read_only = 1") }})
		require.ErrorContains(t, err, "transient")
		dbtest.Exec(t, server.URL(""), "SET GLOBAL read_only = 0")
		require.NoError(t, f.attempt(deploy))
		assert.Empty(t, f.Query(t, "SELECT b FROM t"))
	})
}

// demoted is a session whose server turns read-only just before an ALTER.
type demoted struct {
	session.Session
	demote func()
}

func (d demoted) Exec(ctx context.Context, statements ...string) error {
	if len(statements) > 0 && strings.HasPrefix(statements[0], "ALTER") {
		d.demote()
	}
	return d.Session.Exec(ctx, statements...)
}
