package history_test

import (
	"strings"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func warnings(result history.Result) string {
	return strings.Join(advice.Spell(result.Warnings, advice.Inputs), "\n")
}

func TestAScriptThatChangedNothingRunsAgainOnceCorrected(t *testing.T) {
	onEach(t, func(t *testing.T, f *fixture, deploy func(...string) *history.Deploy) {
		const create = "CREATE TABLE t (n int NOT NULL)"
		requireCode(t, f.attempt(deploy(create, "INSERT INTO t VALUES (1); INSERT INTO t VALUES (NULL)")), "P3018", "and deploy again")
		corrected := deploy(create, "INSERT INTO t VALUES (2)")
		planned, err := corrected.Plan(t.Context(), f.Open(t))
		require.NoError(t, err)
		assert.Equal(t, []string{"m2"}, planned.Migrations)
		assert.Contains(t, warnings(planned), "m2 had failed and changed nothing")
		require.NoError(t, f.attempt(corrected))
		assert.Equal(t, [][]string{{"2"}}, f.Query(t, "SELECT n FROM t"))
		assert.Equal(t, [][]string{{"3", "2", "1"}},
			f.Query(t, "SELECT count(*), count(finished_at), count(rolled_back_at) FROM _prisma_migrations"))
	})
}

func TestACleanFailureThatVersion1RecordedRunsAgain(t *testing.T) {
	f := overSocket(t)
	_, err := f.apply("SELECT nope")
	require.Error(t, err)
	f.Query(t, `UPDATE _prisma_migrations SET logs = E'migration m1 failed at line 1\nThe script was rolled back, and changed nothing.'`)
	assert.Equal(t, []string{"m1"}, f.mustApply(table).Migrations)
}

func TestAFailureThatMyISAMMayHaveKeptIsNotRunAgain(t *testing.T) {
	onEach(t, func(t *testing.T, f *fixture, deploy func(...string) *history.Deploy) {
		if f.Provider != psl.MySQL {
			return
		}
		scripts := []string{"CREATE TABLE t (n int) ENGINE MyISAM", "INSERT INTO t VALUES (1); SELECT nope"}
		requireCode(t, f.attempt(deploy(scripts...)), "P3018", "MyISAM", `resolve: {"m2": "rolledBack"}`)
		requireCode(t, f.attempt(deploy(scripts...)), "P3009")
		assert.Equal(t, "1", f.value("SELECT count(*) FROM t"))
	})
}

func TestResolveActsOnlyWhileItsMigrationHasFailed(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		const half = "BEGIN; INSERT INTO t VALUES (1); COMMIT; SELECT nope"
		_, err := f.apply(table, half)
		requireCode(t, err, "P3018", `resolve: {"m2": "rolledBack"}`, `resolve: {"m2": "applied"}`)
		_, err = f.apply(table, half)
		requireCode(t, err, "P3009", `resolve: {"m2": "applied"}`)

		f.options.Resolve = map[string]history.Outcome{"m2": history.RolledBack, "m3": history.Applied}
		planned, err := f.deploy(folder(table, "SELECT 1", half)).Plan(t.Context(), f.Open(t))
		require.NoError(t, err)
		assert.Equal(t, []string{"m2", "m3"}, planned.Migrations)
		assert.Equal(t, "m1:1 m2:failed", f.rows())
		_, err = f.apply(table, "SELECT 1", half)
		requireCode(t, err, "P3018", "m3 failed")

		result := f.mustApply(table, "SELECT 1", half, "SELECT 4")
		assert.Equal(t, []string{"m4"}, result.Migrations)
		assert.Equal(t, "m1:1 m2:undone m2:1 m3:undone m3:0 m4:1", f.rows())
		assert.Contains(t, warnings(result), `"m2" is not recorded as failed`)
		assert.NotContains(t, warnings(result), `"m3" is not recorded as failed`)
	})
}

func TestAMigrationThatSortsBeforeAnAppliedOneRunsWithAWarning(t *testing.T) {
	f := overSocket(t)
	all := folder(table, "SELECT 2", "SELECT 3", "SELECT 4")
	require.NoError(t, f.attempt(f.deploy(&history.Folder{Migrations: []history.Migration{all.Migrations[0], all.Migrations[2]}})))
	result, err := f.deploy(all).Apply(t.Context(), f.Open(t))
	require.NoError(t, err)
	assert.Equal(t, []string{"m2", "m4"}, result.Migrations)
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, warnings(result), "m2 sorts before one that has been applied")
}

func TestTheLogHasEachCommittedStatementWithItsOwnTime(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		result, err := f.apply("BEGIN; "+table+"; SELECT 7; COMMIT; CREATE INDEX CONCURRENTLY ON t (n)",
			"SELECT 'postgres://u:Kq7-Zw2@h'", "SELECT 1; SELECT nope")
		require.Error(t, err)
		ran := result.Ran.Statements
		require.Len(t, ran, 4)
		assert.Equal(t, "SELECT 7", ran[1].SQL)
		assert.Positive(t, ran[2].Milliseconds)
		assert.Equal(t, []string{"m2", "SELECT 'postgres://u:[secret]@h'"}, []string{ran[3].Migration, ran[3].SQL})
	})
}

func TestALongLogEndsWithACount(t *testing.T) {
	ran := overSocket(t).mustApply(strings.Repeat("SELECT 1;", 490), "BEGIN;"+strings.Repeat("SELECT 2;", 5000)+"COMMIT", "SELECT 3").Ran
	assert.Len(t, ran.Statements, program.MaxLogged)
	assert.True(t, strings.HasSuffix(ran.String(), "SELECT 2;\n-- and 4991 more"))
}
