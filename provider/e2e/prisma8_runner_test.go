package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/lambdatest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAContractThroughARunnerAndARefresh(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	s.withRunner(url)
	s.declare(object{
		"schemaPath": "contract.json", "aws": object{"runnerFunction": lambdatest.ARN("runner")}, "retry": object{"previewWait": "1m"},
	})
	emit := func(version string) {
		text, err := os.ReadFile("../internal/prisma8/contract/testdata/" + version + "/contract.json")
		require.NoError(t, err)
		s.write("contract.json", string(text))
	}
	signed := func() string { return dbtest.Query(t, url, "SELECT core_hash FROM prisma_contract.marker")[0][0] }
	emit("first")
	s.ok(up...)
	first := signed()

	dbtest.Exec(t, url, "CREATE TABLE hotfix (n int)")
	s.ok(refresh...)
	assert.Equal(t, []string{`DROP TABLE "hotfix"`}, s.app().Outputs.Drift)
	emit("grown")
	assert.Regexp(t, `does not explain.*\s+drop table hotfix\s+The edit explains`, s.ok("up", "--yes"))
	assert.NotEqual(t, first, signed())
}

func TestPrisma8MigrationsUnderASavedPlanThroughARunner(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	s.withRunner(url)
	require.NoError(t, os.CopyFS(s.Dir, os.DirFS("../internal/prisma8/prisma8test/testdata/blog")))
	s.declare(object{"migrationsPath": "migrations", "planPath": "plan.json", "aws": object{"runnerFunction": lambdatest.ARN("runner")}})
	latest, aside := filepath.Join(s.Dir, "migrations/app/20261229T1518_tags"), filepath.Join(s.Dir, "aside")
	require.NoError(t, os.Rename(latest, aside))
	s.savePlan()
	require.NoError(t, os.Rename(aside, latest))
	assert.Regexp(t, `not in the saved plan, so nothing was changed\s+run migration \S*_tags`, s.fails(up...))

	s.savePlan()
	s.ok(up...)
	assert.Len(t, s.app().Outputs.AppliedMigrations, 4)
	s.ok(refresh...)
	assert.Empty(t, s.app().Outputs.Drift)
}
