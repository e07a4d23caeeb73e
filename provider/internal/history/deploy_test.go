package history_test

import (
	"context"
	"fmt"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

const table = "CREATE TABLE t (n int);\n"

func TestScriptsOfEveryKind(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		scripts := []string{
			"\uFEFFCREATE TABLE t (n int);\r\nCREATE TYPE mood AS ENUM ('ok'); -- a:b; it's\r\n",
			"-- nothing",
			"CREATE INDEX CONCURRENTLY i ON t (n); INSERT INTO t VALUES (1); VACUUM t",
			"ALTER TYPE mood ADD VALUE 'a'; ALTER TABLE t ADD m mood DEFAULT 'a'; ALTER TYPE mood ADD VALUE 'b'; " +
				"BEGIN; INSERT INTO t VALUES (2, 'b'); COMMIT",
			"BEGIN; INSERT INTO t VALUES (99); ROLLBACK; BEGIN ISOLATION LEVEL SERIALIZABLE; " +
				"INSERT INTO t SELECT 3 WHERE current_setting('transaction_isolation') = 'serializable'; END",
			"DO $$ BEGIN INSERT INTO t VALUES (4); COMMIT; END $$",
			"SELECT pg_sleep(0); SAVEPOINT s; INSERT INTO t VALUES (98); ROLLBACK TO s; SELECT repeat('x', 100000)",
			"CREATE FUNCTION five() RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT 1; SELECT CASE WHEN true THEN 5 END; END; " +
				"INSERT INTO t VALUES (five())",
			"INSERT INTO t SELECT length('" + strings.Repeat(":x", 40000) + "') /* a /* b's */ :c */",
		}
		assert.Len(t, f.mustApply(scripts...).Migrations, len(scripts))
		assert.Empty(t, f.mustApply(scripts...))
		assert.Equal(t, "m1:1 m2:1 m3:1 m4:1 m5:1 m6:1 m7:1 m8:1 m9:1", f.rows())
		assert.Equal(t, "1a 2b 3a 4a 5a 80000a", f.value("SELECT string_agg(n || m::text, ' ' ORDER BY n) FROM t"))
		assert.Equal(t, "0", f.value("SELECT count(logs) FROM _prisma_migrations"))
	})
}

func TestFailureAndRepair(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		resolve := func(name string, applied bool) error {
			return f.deploy(folder(table, "", "")).Resolve(t.Context(), f.Open(t), name, applied)
		}
		result, err := f.apply(table, "BEGIN;\nINSERT INTO t VALUES (1);\n\n-- why\nSELECT nope FROM t;\nCOMMIT;")
		requireCode(t, err, "P3018", "m2 failed at line 5", `column "nope" does not exist`, "changed nothing")
		assert.Equal(t, []string{"m1"}, result.Migrations)
		assert.Equal(t, "0", f.value("SELECT count(*) FROM t"))

		requireCode(t, resolve("m1", false), "P3012")
		requireCode(t, resolve("m1", true), "P3008")
		requireCode(t, resolve("m3", false), "P3011")
		requireCode(t, resolve("m9", true), "P3017")
		require.NoError(t, resolve("m2", false))

		_, err = f.apply(table, "BEGIN; INSERT INTO t VALUES (1), (1); COMMIT;\nCREATE UNIQUE INDEX CONCURRENTLY ON t (n)")
		requireCode(t, err, "P3018", "invalid index", "before line 2 were committed")
		require.NoError(t, resolve("m2", true))

		_, err = f.apply(table, "", "CREATE TABLE u (n int UNIQUE DEFERRABLE INITIALLY DEFERRED); INSERT INTO u VALUES (1), (1)")
		requireCode(t, err, "P3018", "m3 failed at its commit")
		assert.Equal(t, "m1:1 m2:undone m2:undone m2:0 m3:failed", f.rows())
	})
}

func TestLineWithinAStatement(t *testing.T) {
	_, err := overSocket(t).apply("SELECT 1;\nSELECT 'ééééééé',\n  nope,\n  2")
	requireCode(t, err, "P3018", "at line 3")
}

func TestBaselineAndDrift(t *testing.T) {
	f := overSocket(t)
	f.Query(t, table)
	plan := func(scripts ...string) (history.Result, error) {
		return f.deploy(folder(scripts...).Outline()).Plan(t.Context(), f.Open(t))
	}
	before := f.Query(t, f.Fingerprint)
	_, err := f.apply(table)
	requireCode(t, err, "P3005", "baseline")
	result, err := plan(table)
	requireCode(t, err, "P3005")
	assert.Equal(t, []string{"m1"}, result.Migrations)
	assert.Equal(t, before, f.Query(t, f.Fingerprint))

	f.options.Baseline = "m2"
	assert.Equal(t, []string{"-- m3\nSELECT 3"}, f.mustApply(table, "bad", "SELECT 3;\n").Statements)
	assert.Equal(t, "m1:0 m2:0 m3:1", f.rows())

	result, err = plan("\uFEFFCREATE TABLE t (n int);\r\n", "edited", "SELECT 3;\n", "new")
	require.NoError(t, err)
	assert.Equal(t, []string{"-- m2 was edited after it was applied", "-- m4 has not been applied"}, result.Drift)
	warnings := f.mustApply(table, "edited").Warnings
	require.Len(t, warnings, 2)
	assert.Contains(t, warnings[0].String(), "m2 was edited")
	assert.Contains(t, warnings[1].String(), "lacks: m3")

	empty := overSocket(t)
	empty.options.Baseline = "m1"
	assert.Equal(t, []string{"m1"}, empty.mustApply(table).Migrations)
}

func TestTablesInOtherSchemasNeedABaseline(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		const auth, shop = "CREATE SCHEMA auth; CREATE TABLE Auth.users ();", `CREATE SCHEMA "My Shop"; CREATE TABLE "My Shop".a ();`
		f.Query(t, auth)
		_, err := f.deploy(folder("", auth+shop)).Plan(t.Context(), f.Open(t))
		require.NoError(t, err)

		f.Query(t, shop)
		_, err = f.apply("", auth+shop)
		requireCode(t, err, "P3005")
		f.options.Baseline = "m2"
		assert.Equal(t, []string{"m3"}, f.mustApply("", auth+shop, table).Migrations)
	})
}

func TestWhatEndsWithATransactionIsNotCutShort(t *testing.T) {
	const add, use = "ALTER TYPE mood ADD VALUE 'a';", "SELECT 'a'::public.mood; DELETE FROM t"
	f := overSocket(t)
	first := table + "INSERT INTO t VALUES (1); CREATE TYPE mood AS ENUM (); CREATE SCHEMA other; CREATE TABLE other.t (n int)"
	for _, local := range []string{
		"SET LOCAL search_path TO other, public;",
		"SELECT set_config('search_path', 'other, public', true);",
		"CREATE TEMP TABLE t (n int) ON COMMIT DROP;",
	} {
		for _, rest := range []string{add + use, "VACUUM; DELETE FROM t"} {
			_, err := f.apply(first, local+rest)
			requireCode(t, err, "P3018", "changed nothing")
			require.NoError(t, f.deploy(folder()).Resolve(t.Context(), f.Open(t), "m2", false))
		}
	}
	f.mustApply(first, add+"SET LOCAL search_path TO other;"+use)
	assert.Equal(t, "1", f.value("SELECT count(*) FROM t"))
}

func TestSettingsReachLaterScriptsButNotTheHistory(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		f.dialect.Namespace = "My App"
		f.Query(t, "CREATE SCHEMA other AUTHORIZATION reader; ALTER DATABASE "+path.Base(f.URL)+" SET TimeZone = 'Asia/Tokyo'")
		f.mustApply(
			"SELECT pg_catalog.set_config('search_path', '', false); CREATE TABLE public.dumped ()",
			"CREATE TABLE a AS SELECT current_setting('TimeZone') zone",
			`CREATE INDEX CONCURRENTLY ON "My App".a (zone)`,
			"SET search_path TO other; SET ROLE reader; CREATE TABLE b ()",
			"CREATE TABLE c (); COMMIT; CREATE TABLE d ()")
		assert.Equal(t, "My App._prisma_migrations:app My App.a:app public.dumped:app other.b:reader other.c:reader other.d:reader",
			f.value(`SELECT string_agg(schemaname || '.' || tablename || ':' || tableowner, ' ' ORDER BY tableowner, tablename)
				FROM pg_tables WHERE tableowner <> 'postgres'`))
		assert.Equal(t, "Asia/Tokyo", f.value(`SELECT zone FROM "My App".a`))
	})
}

func TestAStatementThatRunsAloneStaysInItsSchema(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		f.dialect.Namespace = "app2"
		f.Query(t, table)
		_, err := f.apply(table + "CREATE INDEX CONCURRENTLY i ON t (n)")
		if f.api != nil {
			requireCode(t, err, "", "line 2", "Write the schema")
			assert.Equal(t, "0", f.value("SELECT count(*) FROM app2._prisma_migrations"))
			return
		}
		require.NoError(t, err)
		assert.Equal(t, "app2", f.value("SELECT schemaname FROM pg_indexes WHERE indexname = 'i'"))
	})
}

const lockHeld = `SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = 72707369
	AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`

func TestRivalsApplyEachMigrationOnce(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		seeLock := "INSERT INTO t " + lockHeld + ";"
		applied := make([]int, 3)
		var rivals sync.WaitGroup
		for i := range applied {
			rivals.Go(func() {
				result, err := f.apply(table+seeLock, "SELECT pg_sleep(0.2); CREATE INDEX CONCURRENTLY ON t (n);"+seeLock, seeLock)
				assert.NoError(t, err)
				applied[i] = len(result.Migrations)
			})
		}
		rivals.Wait()
		assert.Equal(t, 3, applied[0]+applied[1]+applied[2])
		assert.Equal(t, "1 1 1", f.value("SELECT string_agg(n::text, ' ') FROM t"))
		assert.Equal(t, "0", f.value(lockHeld))
	})
}

func TestOneConnectionIsEnough(t *testing.T) {
	f := overSocket(t)
	dbtest.Exec(t, dbtest.Postgres(t).URL("postgres"), fmt.Sprintf("ALTER DATABASE %s CONNECTION LIMIT 1", path.Base(f.URL)))
	result := f.mustApply(table + "CREATE INDEX CONCURRENTLY ON t (n)")
	assert.Equal(t, []string{"m1"}, result.Migrations)
	assert.Contains(t, result.Warnings[0].String(), "without the migration lock")
}

func TestTransientErrorStrandsNoOne(t *testing.T) {
	f := overSocket(t)
	script := "INSERT INTO t VALUES (1); COMMIT; DO $$ BEGIN IF nextval('s') = 1 THEN RAISE deadlock_detected; END IF; END $$"
	_, err := f.apply(table+"CREATE SEQUENCE s", script)
	require.ErrorContains(t, err, "transient")
	assert.Equal(t, []string{"m2"}, f.mustApply(table, script).Migrations)
	assert.Equal(t, "1", f.value("SELECT count(*) FROM t"))
}

func TestInterruptionIsNotTheScriptsFailure(t *testing.T) {
	f := overSocket(t)
	ctx, cancel := context.WithCancel(t.Context())
	f.options.Status = func(string) { time.AfterFunc(100*time.Millisecond, cancel) }
	db := f.Open(t)
	_, err := f.deploy(folder(table+"SELECT pg_sleep(600)")).Apply(ctx, db)
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "P3018")
	db.Close(ctx)
	assert.Equal(t, []string{"m1"}, f.mustApply(table).Migrations)
}
