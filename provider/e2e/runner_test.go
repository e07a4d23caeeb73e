package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/lambdatest"
)

// withRunner starts a function named "runner". Only it knows where the database is.
func (s *stack) withRunner(url string) *lambdatest.Function {
	cloud := awstest.New(s.t)
	runner := lambdatest.Start(s.t, built.Lambda(s.t), s.t.TempDir(),
		append(cloud.Env(), `DBMIGRATE_SETTINGS={"databaseUrl": "`+url+`"}`))
	cloud.Mount("lambda", lambdatest.Handler(map[string]*lambdatest.Function{"runner": runner}))
	s.Env = cloud.Env()
	return runner
}

func TestARunnerFunctionDoesTheWork(t *testing.T) {
	s := newStack(t)
	url, proxy := database(t)
	runner := s.withRunner(proxy.URL)
	declare := func(schema string, retry object) {
		s.declare(object{"schemaText": schema, "aws": object{"runnerFunction": lambdatest.ARN("runner")}, "retry": retry})
	}
	recorded := func(status, kind string, attempts int) {
		t.Helper()
		got := s.app().Outputs
		assert.Equal(t, []any{status, kind, attempts}, []any{got.Status, got.LastErrorKind, got.AttemptCount})
		assert.NotEmpty(t, got.LastAttemptAt)
	}

	declare(users("nickname String?"), impatient)
	proxy.Sleep(dbtest.Refuse)
	runner.Update(func(s *lambdatest.State) { s.Pending = 1 })
	output := s.fails(up...)
	assert.Contains(t, output, "state: Pending")
	assert.Contains(t, output, "transient: P1001")
	recorded("pending", "transient", 2)
	proxy.Wake()
	s.ok(up...)
	recorded("applied", "", 3)

	dbtest.Exec(t, url, `ALTER TABLE "User" ADD extra int; INSERT INTO "User" VALUES (1, 'Ada')`)
	assert.Contains(t, s.ok(refresh...), `DROP COLUMN "extra"`)

	declare(users(), object{"previewWait": "1m"})
	assert.Contains(t, s.fails("preview"), "forbidden")
	assert.Contains(t, s.fails(up...), "User.nickname")
	recorded("failed", "forbidden", 1)

	declare(users("nickname Int"), impatient)
	s.fails(up...)
	assert.Equal(t, "permanent", s.app().Outputs.LastErrorKind)
	assert.Equal(t, [][]string{{"1", "Ada", ""}}, dbtest.Query(t, url, `TABLE "User"`))
	assert.NotContains(t, runner.Logs(), dbtest.Password)
}
