package scriptreview_test

import (
	"context"
	"fmt"
	"maps"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws/dataapi"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlite"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// fixture is a database to which one migration has been applied.
type fixture struct {
	pushtest.Database
	t     *testing.T
	db    session.Session
	first string
}

func deployed(t *testing.T, database pushtest.Database, first string) fixture {
	f := fixture{database, t, database.Open(t), first}
	_, err := f.deploy("", history.Options{}).Apply(t.Context(), f.db)
	require.NoError(t, err)
	return f
}

func (f fixture) deploy(scripts string, options history.Options) *history.Deploy {
	folder := &history.Folder{Migrations: []history.Migration{history.NewMigration("m0", f.first)}}
	for script := range strings.FieldsFuncSeq(scripts, func(r rune) bool { return r == '|' }) {
		folder.Migrations = append(folder.Migrations, history.NewMigration(fmt.Sprint("m", len(folder.Migrations)), script))
	}
	d, err := formats.NewDeploy(f.Dialect.(history.Dialect), folder, options, formats.Settings{})
	require.NoError(f.t, err)
	return d
}

func (f fixture) plan(scripts string) history.Result {
	result, err := f.deploy(scripts, history.Options{}).Plan(f.t.Context(), f.db)
	require.NoError(f.t, err)
	return result
}

func throughDataAPI(t *testing.T, database pushtest.Database, flavor dataapi.Flavor) pushtest.Database {
	target := dataapi.Target{ClusterARN: "cluster", SecretARN: "secret", Database: path.Base(database.URL)}
	api := dataapi.New(dataapitest.New(t, database.URL, dataapitest.Options{}).Config(), target, flavor)
	database.Open = func(t testing.TB) session.Session {
		db, err := api.Connect(t.Context())
		require.NoError(t, err)
		t.Cleanup(func() { db.Close(t.Context()) })
		return db
	}
	return database
}

func onEach(t *testing.T, test func(t *testing.T, open func(*testing.T) fixture, own map[string]string)) {
	run := func(name, first string, own map[string]string, open func(*testing.T) pushtest.Database) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func(t *testing.T) fixture { return deployed(t, open(t), first) }, own)
		})
	}
	run("PostgreSQL", postgresShop, onPostgres, func(t *testing.T) pushtest.Database { return pushtest.Postgres(t) })
	run("MySQL", shop, onMySQL, func(t *testing.T) pushtest.Database { return pushtest.OnMySQL(t, dbtest.MySQL(t)) })
	run("MariaDB", shop, onMySQL, func(t *testing.T) pushtest.Database { return pushtest.OnMySQL(t, dbtest.MariaDB(t)) })
	run("SQLite", shop, onSQLite, func(t *testing.T) pushtest.Database { return pushtest.SQLite(t) })
	run("PostgreSQL's Data API", postgresShop, nil, func(t *testing.T) pushtest.Database {
		return throughDataAPI(t, pushtest.Postgres(t), dataapi.PostgreSQL)
	})
	run("MySQL's Data API", shop, nil, func(t *testing.T) pushtest.Database {
		return throughDataAPI(t, pushtest.OnMySQL(t, dbtest.MySQL(t)), dataapi.MySQL)
	})
}

// Each case with a dialect's own SQL is also deployed under its approvals, which runs its recounts.
func TestLosses(t *testing.T) {
	onEach(t, func(t *testing.T, open func(*testing.T) fixture, own map[string]string) {
		f, cases := open(t), maps.Clone(everywhere)
		maps.Copy(cases, own)
		for scripts, want := range cases {
			result := f.plan(scripts)
			var found, names []string
			for _, loss := range result.Losses {
				found, names = append(found, fmt.Sprint(loss.Name, "=", loss.Rows)), append(names, loss.Name)
			}
			assert.Equal(t, want, strings.Join(found, " "), scripts)
			assert.Len(t, result.Warnings, len(found), scripts)
			if _, is := own[scripts]; is {
				fresh := open(t)
				_, err := fresh.deploy(scripts, history.Options{Guard: true, AcceptDataLossFor: names}).Apply(t.Context(), fresh.db)
				assert.NoError(t, err, scripts)
			}
		}
	})
}

func TestGuard(t *testing.T) {
	onEach(t, func(t *testing.T, open func(*testing.T) fixture, _ map[string]string) {
		const scripts = "ALTER TABLE notes RENAME TO memos | DROP TABLE memos | DELETE FROM spare; DROP TABLE spare"
		f, snapshots := open(t), 0
		result, err := f.deploy(scripts, history.Options{Guard: true}).Apply(t.Context(), f.db)
		require.ErrorContains(t, err, "forbidden: this deploy would lose data, so nothing was changed\n  drop table memos in m2, line 1   2 rows")
		assert.Empty(t, result.Migrations)

		// The application writes to the empty table after the first count.
		options := history.Options{Guard: true, AcceptDataLossFor: []string{"notes", "typo"}}
		options.BeforeLoss = func(context.Context) error {
			snapshots++
			f.Query(t, "INSERT INTO spare SELECT * FROM notes")
			return nil
		}
		result, err = f.deploy(scripts, options).Apply(t.Context(), f.db)
		require.ErrorContains(t, err, "forbidden: this deploy would lose data, so it was stopped\n  delete every row of spare")
		assert.Equal(t, []string{"m1", "m2"}, result.Migrations)
		assert.Equal(t, 1, snapshots)
		assert.Contains(t, fmt.Sprint(result.Warnings), `"typo" matches no loss`)

		const lateScripts = "SELECT 1 | SELECT 1 | UPDATE users SET unused = 1; ALTER TABLE users DROP unused"
		_, err = f.deploy(lateScripts, history.Options{Guard: true}).Apply(t.Context(), f.db)
		require.ErrorContains(t, err, "drop column users.unused in m3")
		result, err = f.deploy(lateScripts, history.Options{}).Apply(t.Context(), f.db)
		require.NoError(t, err)
		assert.Equal(t, []string{"m3"}, result.Migrations)
	})
}

func TestARowWrittenAfterTheFirstCountStopsADrop(t *testing.T) {
	onEach(t, func(t *testing.T, open func(*testing.T) fixture, _ map[string]string) {
		const scripts = "INSERT INTO spare VALUES (1, 'a') | CREATE TABLE made (a int); COMMIT; DROP TABLE spare"
		f, snapshots := open(t), 0
		_, err := f.deploy(scripts, history.Options{Guard: true}).Apply(t.Context(), f.db)
		require.ErrorContains(t, err, "so it was stopped\n  drop table spare in m2, line 1   1 row")

		// The script goes on from its drop, which is now approved. Its snapshot is taken only once there is something to lose.
		f.Query(t, "DELETE FROM spare")
		options := history.Options{Guard: true, AcceptDataLoss: true, BeforeLoss: func(context.Context) error { snapshots++; return nil }}
		result, err := f.deploy(scripts+"| UPDATE users SET unused = 1; COMMIT; ALTER TABLE users DROP unused", options).Apply(t.Context(), f.db)
		require.NoError(t, err)
		assert.Equal(t, []string{"m2", "m3"}, result.Migrations)
		assert.Equal(t, 1, snapshots)
		assert.Len(t, result.Losses, 1)
	})
}

func TestANameWithoutASchemaIsInTheConnections(t *testing.T) {
	database := pushtest.Postgres(t)
	database.Dialect = postgres.Dialect{Namespace: "app"}
	f := deployed(t, database, shop+"CREATE TABLE public.spare AS SELECT * FROM notes")
	assert.Empty(t, f.plan("DROP TABLE spare").Losses)
	_, err := f.deploy("DROP TABLE app.notes, public.spare", history.Options{Guard: true, AcceptDataLossFor: []string{"app.notes", "spare"}}).
		Plan(t.Context(), f.db)
	require.ErrorContains(t, err, `acceptDataLossFor: ["public.spare"]`)
}

func TestPartitionsAreCountedByThemselves(t *testing.T) {
	f := deployed(t, pushtest.OnMySQL(t, dbtest.MySQL(t)), `CREATE TABLE p (a int) PARTITION BY LIST (a)
		(PARTITION x VALUES IN (1), PARTITION y VALUES IN (2), PARTITION z VALUES IN (3)); INSERT INTO p VALUES (1), (2), (2)`)
	assert.EqualValues(t, 2, f.plan("ALTER TABLE p DROP PARTITION z, y").Losses[0].Rows)
	_, err := f.deploy("ALTER TABLE p DROP PARTITION z", history.Options{Guard: true}).Apply(t.Context(), f.db)
	require.NoError(t, err)
}

func TestStalls(t *testing.T) {
	const big = shop + "CREATE TABLE big (id int, a varchar(100), pad text); INSERT INTO big "
	for name, c := range map[string]struct {
		open         func(testing.TB) pushtest.Database
		fill         string
		block, doNot string
	}{
		"PostgreSQL": {pushtest.Postgres, "SELECT n, 'a', repeat('x', 1000) FROM generate_series(1, 5000) n; CREATE INDEX old ON big (id);" +
			"CREATE TYPE e AS ENUM ('x'); ALTER TABLE big ADD e e",
			`CREATE INDEX i ON big (a) | DROP INDEX old | ALTER TABLE big ALTER id TYPE bigint | ALTER TABLE big ALTER a SET NOT NULL |
			ALTER TABLE big ADD u uuid DEFAULT gen_random_uuid() | ALTER TABLE big ADD FOREIGN KEY (id) REFERENCES users | VACUUM FULL big |
			ALTER TABLE big ADD CONSTRAINT c CHECK (id > 0) NOT VALID; ALTER TABLE big VALIDATE CONSTRAINT c | ALTER TABLE big ADD UNIQUE (a) |
			ALTER TYPE e RENAME TO o; CREATE TYPE e AS ENUM ('y'); ALTER TABLE big ALTER e TYPE e USING e::text::e`,
			`CREATE INDEX CONCURRENTLY i ON big (a) | ALTER TABLE big ALTER a TYPE text, ADD t timestamp(3) DEFAULT now() |
			ALTER TABLE big ADD CONSTRAINT c CHECK (a IS NOT NULL) NOT VALID | ALTER TABLE big VALIDATE CONSTRAINT c |
			ALTER TABLE big ALTER a SET NOT NULL | CREATE INDEX ON notes (id)`},
		"MySQL": {func(t testing.TB) pushtest.Database { return pushtest.OnMySQL(t, dbtest.MySQL(t)) },
			"SELECT 1, 'a', repeat('x', 60000) FROM users a, users b, users c, users d, users e; ANALYZE TABLE big",
			"ALTER TABLE big MODIFY id BIGINT | CREATE FULLTEXT INDEX f ON big (a) | ALTER TABLE big ADD FOREIGN KEY (id) REFERENCES users (id)",
			"CREATE INDEX i ON big (a) | ALTER TABLE big MODIFY a VARCHAR(200), ADD b INT | ALTER TABLE notes MODIFY id BIGINT"},
		"SQLite": {pushtest.SQLite, "VALUES (1, 'a', zeroblob(5000000))", "CREATE INDEX i ON big (a) | VACUUM", "CREATE INDEX i ON notes (id)"},
	} {
		t.Run(name, func(t *testing.T) {
			f := deployed(t, c.open(t), big+c.fill)
			assert.Len(t, f.plan(c.block).Stalls, strings.Count(c.block, "|")+1)
			assert.Empty(t, f.plan(c.doNot).Warnings)
			_, err := f.deploy(c.block, history.Options{Limits: program.Limits{ForbidBlocking: true}}).Apply(t.Context(), f.db)
			require.ErrorContains(t, err, "forbidden: this run would block a large table")
		})
	}
}

func TestWhatCannotBeCountedIsSaid(t *testing.T) {
	f := deployed(t, pushtest.Postgres(t), shop+"ALTER TABLE users ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
	assert.Contains(t, fmt.Sprint(f.plan("DO $$ BEGIN DROP TABLE notes; END $$").Warnings), "DO in m1, line 1")
	assert.EqualValues(t, 3, f.plan("DROP TABLE users CASCADE").Losses[0].Rows)
	assert.Contains(t, f.plan("ALTER TABLE users ALTER name TYPE int USING name::int").Losses[0].Extent, "does not fit")
	previous := &history.Folder{Migrations: []history.Migration{history.NewMigration("m0", f.first)}}
	assert.Contains(t, fmt.Sprint(f.deploy("DROP TABLE spare", history.Options{}).Estimate(previous).Warnings), "may lose data")

	other := f.Open(t)
	require.NoError(t, other.Begin(t.Context()))
	require.NoError(t, other.Exec(t.Context(), "LOCK TABLE notes"))
	assert.True(t, f.plan("DROP TABLE notes").Losses[0].Uncounted)
	require.NoError(t, other.Rollback(t.Context()))

	f.Query(t, "REVOKE SELECT ON notes FROM app")
	assert.True(t, f.plan("DROP TABLE notes").Losses[0].Uncounted)
	_, err := f.deploy("DROP TABLE notes", history.Options{Guard: true}).Apply(t.Context(), f.db)
	require.ErrorContains(t, err, "permission denied")
	_, err = f.deploy("DROP TABLE notes", history.Options{}).Apply(t.Context(), f.db)
	require.NoError(t, err)
}

func TestAStatementThatIsCutShortIsRead(t *testing.T) {
	for _, cases := range []map[string]string{everywhere, onPostgres, onMySQL, onSQLite} {
		for scripts := range cases {
			for end := range len(scripts) {
				var script scriptreview.Script
				for sql := range strings.FieldsFuncSeq(scripts[:end], func(r rune) bool { return r == ';' || r == '|' }) {
					script.Statements = append(script.Statements, scriptreview.Statement{SQL: sql})
				}
				for _, dialect := range []history.Dialect{postgres.Dialect{}, mysql.Dialect{}, sqlite.Dialect{}} {
					options := scriptreview.Options{Empty: true}
					failed := scriptreview.Estimate(dialect.Reviewer(), []scriptreview.Script{script}, options).Failure
					require.NoError(t, failed, scripts[:end])
				}
			}
		}
	}
}
