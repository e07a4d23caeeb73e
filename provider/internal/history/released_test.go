package history_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// testdata/released has dumps of databases that the binary of version 1 (commit 2bdf593) left behind. It took m1 as a baseline,
// failed in m2, was told that m2 was rolled back, and applied a corrected m2. In m3, which is script.sql, it failed or was killed,
// at the place that a row of the table stop chose. That row is left out of the dumps. Never write these files with a later version.
func TestHistoriesOfVersion1StillOpen(t *testing.T) {
	onEach(t, func(t *testing.T, f *fixture, deploy func(...string) *history.Deploy) {
		dialect := strings.ToLower(filepath.Base(t.Name()))
		read := func(name string) string {
			text, err := os.ReadFile(filepath.Join("testdata", "released", dialect, name+".sql"))
			require.NoError(t, err)
			return string(text)
		}
		restore := func(name string) *history.Deploy {
			for _, table := range []string{"_prisma_migrations", "stop", "t", "u"} {
				f.Query(t, "DROP TABLE IF EXISTS "+table)
			}
			f.Query(t, read(name))
			return deploy("CREATE TABLE stop (at text)", "CREATE TABLE t (n int NOT NULL)", read("script"))
		}
		plan := func(d *history.Deploy) history.Result {
			result, err := d.Plan(t.Context(), f.Open(t))
			require.NoError(t, err)
			return result
		}

		d := restore("paused")
		assert.Equal(t, []string{"-- m3 has been applied in part"}, plan(d).Drift)
		require.NoError(t, f.attempt(d))
		assert.Equal(t, [][]string{{"1"}, {"2"}}, f.Query(t, "SELECT n FROM t ORDER BY n"))
		assert.Equal(t, [][]string{{"4", "3"}}, f.Query(t, "SELECT count(*), count(finished_at) FROM _prisma_migrations"))
		assertNothingToDo(t, plan(d))

		refusals := map[string]string{"failed": "m3 failed at line", "running": "may have finished"}
		if dialect == "sqlite" {
			// Its statements outside a transaction cannot be made to wait for the kill.
			delete(refusals, "running")
		}
		for name, phrase := range refusals {
			d := restore(name)
			requireCode(t, f.attempt(d), "P3009", phrase)
			assert.Equal(t, [][]string{{"1"}}, f.Query(t, "SELECT n FROM t"))
			require.NoError(t, d.Resolve(t.Context(), f.Open(t), "m3", true))
			assertNothingToDo(t, plan(d))
		}
	})
}

func assertNothingToDo(t *testing.T, planned history.Result) {
	t.Helper()
	assert.Empty(t, planned.Migrations)
	assert.Empty(t, planned.Drift)
	assert.Empty(t, planned.Warnings)
}
