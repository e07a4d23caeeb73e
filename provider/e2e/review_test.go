package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/lambdatest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const byHand = `CREATE INDEX by_hand ON "User" (id); CREATE TABLE hotfix (n int)`

func TestOnDrift(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	declare := func(action string, fields ...string) {
		s.declare(object{"schemaText": users(fields...), "databaseUrl": url, "onDrift": action})
	}
	declare("fail")
	assert.Regexp(t, `1 statement ran:\s+-- [\d.]+ ms\s+CREATE TABLE "User"`, s.ok(up...))
	dbtest.Exec(t, url, byHand)

	declare("fail", "name String?")
	assert.Regexp(t, `does not explain these changes:\s+drop index User.by_hand \(id\)\s+drop table hotfix`, s.fails("preview"))
	s.fails(up...)
	assert.Equal(t, []string{"User.id", "hotfix.n"}, columns(t, url))

	declare("keep", "name String?")
	assert.Regexp(t, `(?s)not made.*hotfix.*The edit explains these:\s+add column User.name`, s.ok(up...))
	assert.Contains(t, s.ok(refresh...), `DROP TABLE "hotfix"`)
	s.ok("preview", "--expect-no-changes")

	declare("revert", "name String?")
	assert.Regexp(t, `(?s)does not explain.*ms\s+DROP TABLE "hotfix"`, s.ok(up...))
}

func TestPulumisOwnPlanPinsTheChanges(t *testing.T) {
	s := newStack(t)
	s.Env = append(s.Env, "PULUMI_EXPERIMENTAL=true")
	url, proxy := database(t)
	declare := func(fields ...string) {
		s.declare(object{"schemaText": users(fields...), "databaseUrl": proxy.URL, "pinPreview": true})
	}
	underPlan := slices.Concat(up, []string{"--plan", "pulumi-plan.json"})
	declare()
	s.ok(up...)
	s.ok("preview", "--expect-no-changes")

	declare("name String?")
	proxy.Sleep(dbtest.Refuse)
	s.okWhen("P1001", proxy.Wake, "preview", "--save-plan", "pulumi-plan.json")
	dbtest.Exec(t, url, byHand)
	assert.Regexp(t, `violates plan.*plannedChanges`, s.fails(underPlan...))
	dbtest.Exec(t, url, `DROP INDEX by_hand; DROP TABLE hotfix; INSERT INTO "User" VALUES (1)`)
	s.ok(underPlan...)
	assert.Equal(t, []string{"User.id", "User.name"}, columns(t, url))
}

// savePlan has the command line plan the folder "migrations" through the runner function, into plan.json.
func (s *stack) savePlan() {
	plan := exec.Command("go", "run", "../cmd/dbmigrate", "plan", "--runner-function", lambdatest.ARN("runner"),
		"--migrations", filepath.Join(s.Dir, "migrations"), "--out", filepath.Join(s.Dir, "plan.json"))
	plan.Env = append(os.Environ(), s.Env...)
	output, _ := plan.CombinedOutput()
	require.Contains(s.t, string(output), "A deploy would run")
}

func TestASavedPlanAndAMendedScriptThroughARunner(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	runner := s.withRunner(url)
	inputs := object{
		"migrationsPath": "migrations", "schemaText": users("name String?"), "planPath": "plan.json",
		"aws": object{"runnerFunction": lambdatest.ARN("runner")}, "retry": object{"previewWait": "1m"},
	}
	s.declare(inputs)
	s.write("migrations/1/migration.sql", `BEGIN; CREATE TABLE "User" (id int PRIMARY KEY); COMMIT; SELECT nope`)
	s.savePlan()
	s.write("migrations/2/migration.sql", `SELECT 2`)
	assert.Regexp(t, `not in the saved plan, so nothing was changed\s+run migration 2`, s.fails(up...))
	s.savePlan()
	assert.Contains(t, s.fails(up...), `resolve: {"1": "applied"}`)

	inputs["resolve"] = object{"1": "applied"}
	s.declare(inputs)
	assert.Regexp(t, `(?s)ms, in "2"\s+SELECT 2`, s.ok("up", "--yes"))
	assert.Contains(t, runner.Logs(), `"sql":"SELECT 2"`)
	s.ok(refresh...)
	assert.Equal(t, []string{"-- to match the schema: add column User.name TEXT"}, s.app().Outputs.Drift)
}

func TestAPreviewShowsWhatAnotherToolsScriptWouldLose(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	inputs := object{"migrationsPath": "sql", "databaseUrl": url, "placeholders": object{"name": "Ada"}}
	s.declare(inputs)
	s.write("sql/V1__users.sql", "CREATE TABLE users (id int, name text); INSERT INTO users VALUES (1, '${name}');")
	s.write("sql/R__view.sql", "CREATE OR REPLACE VIEW v AS SELECT '${name}' AS n;")
	s.write("sql/afterMigrate.sql", "ANALYZE users;")
	s.ok(up...)
	s.ok(refresh...)
	s.ok("preview", "--expect-no-changes")

	s.write("sql/V2__drop.sql", "ALTER TABLE users DROP name;")
	assert.Regexp(t, `warning: .*drop column users.name.*1 value`, s.ok("preview"))
	inputs["guardScripts"] = true
	s.declare(inputs)
	assert.Contains(t, s.fails("preview"), `acceptDataLossFor: ["users.name"]`)
	inputs["acceptDataLossFor"] = []string{"users.name"}
	s.declare(inputs)
	s.ok(up...)
	assert.Equal(t, []string{"V2__drop.sql"}, s.app().Outputs.AppliedMigrations)
}
