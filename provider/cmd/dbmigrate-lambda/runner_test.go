package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/lambdatest"
)

type skippingClock struct{ now time.Time }

func (c *skippingClock) Now() time.Time                           { return c.now }
func (c *skippingClock) Sleep(_ context.Context, d time.Duration) { c.now = c.now.Add(d) }

// runner is the real binary as the function "runner", and a database for it.
type runner struct {
	*lambdatest.Function
	t     *testing.T
	cloud *awstest.Server
	url   string
	proxy *dbtest.Proxy
}

// newRunner gives the function settings of its own, which name the database.
func newRunner(t *testing.T) runner {
	r := runner{t: t, cloud: awstest.New(t), url: dbtest.Postgres(t).NewDatabase(t)}
	r.proxy = dbtest.NewProxy(t, r.url)
	settings := `DBMIGRATE_SETTINGS={"databaseUrl": "` + r.proxy.URL + `", "acceptDataLoss": true}`
	r.Function = lambdatest.Start(t, built.Lambda(t), t.TempDir(), append(r.cloud.Env(), settings))
	r.cloud.Mount("lambda", lambdatest.Handler(map[string]*lambdatest.Function{"runner": r.Function}))
	r.cloud.Setenv(t)
	t.Cleanup(func() { assert.NotContains(t, r.Logs(), dbtest.Password) })
	return r
}

func (r runner) cli(exit int, command, fields string, flags ...string) (stdout, stderr string) {
	r.t.Helper()
	var out, errs strings.Builder
	args := append([]string{command, "--schema", writeSchema(r.t, fields), "--runner-function", lambdatest.ARN("runner")}, flags...)
	require.Equal(r.t, exit, cli.Run(r.t.Context(), args, &out, &errs), out.String()+errs.String())
	assert.NotContains(r.t, out.String()+errs.String(), dbtest.Password)
	return out.String(), errs.String()
}

// migration calls a function by name, and skips its own waits.
func (r runner) migration(function string) *migrate.Migration {
	settings := settings.Settings{SchemaPath: writeSchema(r.t, ""), AWS: settings.AWS{RunnerFunction: function, Region: awstest.Region}}
	source, err := source.Load(settings)
	require.NoError(r.t, err)
	migration, err := migrate.New(settings, source, migrate.Options{Clock: &skippingClock{time.Now()}})
	require.NoError(r.t, err)
	return migration
}

func TestTheCLIPlansAndPushesThroughTheFunction(t *testing.T) {
	r := newRunner(t)
	planned, _ := r.cli(2, "plan", "nickname String")
	assert.Contains(t, planned, "CREATE TABLE")
	pushed, _ := r.cli(0, "push", "nickname String")
	assert.Equal(t, planned, pushed)
	r.cli(0, "plan", "nickname String")

	// The function's own acceptDataLoss is for manual calls.
	dbtest.Exec(t, r.url, `INSERT INTO "User" VALUES (1, 'Ada')`)
	planned, _ = r.cli(3, "plan", "")
	assert.Contains(t, planned, "DROP COLUMN")
	_, progress := r.cli(3, "push", "")
	assert.Contains(t, progress, `--accept-data-loss-for "User.nickname"`)
	_, progress = r.cli(0, "push", "", "--accept-data-loss-for", "User.nickname", "--accept-data-loss-for", "Unused")
	assert.Equal(t, 1, strings.Count(progress, "Unused"), progress)
	assert.Contains(t, progress, `--accept-data-loss-for: "Unused"`)
	assert.Equal(t, [][]string{{"1"}}, dbtest.Query(t, r.url, `TABLE "User"`))
}

func TestWhatTheProjectKeepsTravelsToTheFunction(t *testing.T) {
	r := newRunner(t)
	schema := writeSchema(t, "")
	require.NoError(t, os.CopyFS(filepath.Dir(schema), fstest.MapFS{
		"prisma.config.ts":   {Data: []byte(`export default { tables: { external: ["public.inbox"] } };`)},
		"models/more.prisma": {Data: []byte("model More {\n id Int @id\n}\n")},
	}))
	dbtest.Exec(t, r.url, `CREATE TABLE inbox (n int); CREATE TABLE "More" (id int PRIMARY KEY)`)
	var said strings.Builder
	push := func(path string) int {
		return cli.Run(t.Context(), []string{"push", "--schema", path, "--runner-function", lambdatest.ARN("runner")}, io.Discard, &said)
	}
	assert.Equal(t, 3, push(schema))
	assert.Contains(t, said.String(), "more.prisma declares it")
	assert.Equal(t, 0, push(filepath.Dir(schema)), said.String())
	assert.Empty(t, dbtest.Query(t, r.url, `SELECT FROM inbox, "More", "User"`))
}

func TestMigrationsAreDeployedAndResolvedThroughTheFunction(t *testing.T) {
	newRunner(t)
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{
		"1_table/migration.sql": {Data: []byte("CREATE TABLE a (n int);")}, "2_by_hand/migration.sql": {Data: []byte("SELECT 1 / 0;")},
	}))
	run := func(exit int, args ...string) object {
		var out strings.Builder
		args = append(args, "--json", "--migrations", folder, "--runner-function", lambdatest.ARN("runner"))
		require.Equal(t, exit, cli.Run(t.Context(), args, &out, io.Discard), out.String())
		return decode(t, out.String())
	}
	assert.Equal(t, []any{"1_table", "2_by_hand"}, run(2, "plan")["pendingMigrations"])
	assert.Equal(t, []any{"1_table"}, run(1, "deploy")["appliedMigrations"])
	run(0, "resolve", "--applied", "2_by_hand")
	assert.Equal(t, "in-sync", run(0, "plan")["status"])
}

func TestKindsAndAttemptsComeBackIntact(t *testing.T) {
	r := newRunner(t)
	out, _ := r.cli(1, "push", "", "--json", "--url", strings.Replace(r.url, "@", "-wrong@", 1))
	assert.Subset(t, decode(t, out), object{"status": "failed", "lastErrorKind": "permanent", "attemptCount": 1.0})
	assert.Contains(t, out, "P1000")

	r.proxy.Sleep(dbtest.Refuse)
	out, progress := r.cli(4, "push", "", "--json", "--max-attempts", "3", "--initial-delay", "1ms", "--max-delay", "1ms")
	assert.Subset(t, decode(t, out), object{"status": "pending", "lastErrorKind": "transient", "attemptCount": 3.0})
	assert.Contains(t, progress, "attempt 2 of 3")
	assert.Len(t, r.cloud.Calls(), 2, "one invocation for each push")
}

func TestAServerThatTheCallerNamesDoesNotGetTheFunctionsLogin(t *testing.T) {
	r := newRunner(t)
	_, progress := r.cli(1, "push", "", "--url", strings.Replace(r.url, ":"+dbtest.Password, "", 1))
	assert.Contains(t, progress, "P1000")
}

func TestTheFunctionReadsTheSecretAsItself(t *testing.T) {
	r := newRunner(t)
	r.cloud.Host(t, r.url)
	r.cli(0, "push", "", "--cluster-arn", awstest.ClusterARN, "--assume-role-arn", awstest.RoleARN)
	var calls []string
	for _, call := range r.cloud.Calls() {
		calls = append(calls, call.Service+" "+call.AccessKey)
	}
	assert.Equal(t, []string{"sts dummy-key", "lambda dummy-role-key", "rds dummy-key", "secretsmanager dummy-key"}, calls)
}

func TestAPendingOrThrottledFunctionIsWaitedFor(t *testing.T) {
	r := newRunner(t)
	r.Update(func(s *lambdatest.State) { s.Pending = 1 << 20 })
	outcome, err := r.migration("runner").Apply(t.Context())
	require.ErrorContains(t, err, "Pending")
	require.ErrorContains(t, err, "retry.budget")
	assert.Equal(t, failure.Transient, outcome.Record.LastErrorKind)

	r.Update(func(s *lambdatest.State) { s.Throttled, s.Pending = 2, 12 })
	outcome, err = r.migration("runner:live").Apply(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 3, outcome.Record.Count, "throttling uses up attempts, and a pending function does not")
	dbtest.Exec(t, r.url, `TABLE "User"`)
}

func TestAFunctionThatCannotBeCalledFailsAtOnce(t *testing.T) {
	r := newRunner(t)
	r.Update(func(s *lambdatest.State) { s.Denied = true })
	for function, want := range map[string]string{"runner": "Allow lambda:InvokeFunction", "misspelt": "Function not found"} {
		outcome, err := r.migration(function).Apply(t.Context())
		require.ErrorContains(t, err, want)
		assert.Equal(t, 1, outcome.Record.Count)
		assert.Equal(t, failure.Permanent, outcome.Record.LastErrorKind)

		// The previewed update may be the one that makes the function, or the permission.
		outcome, err = r.migration(function).Preview(t.Context(), nil)
		require.NoError(t, err)
		assert.Contains(t, outcome.Estimated, function)
	}
}

func TestAnotherProgramIsNotTakenForARunner(t *testing.T) {
	r := newRunner(t)
	exits := filepath.Join(t.TempDir(), "bootstrap")
	require.NoError(t, os.WriteFile(exits, []byte("#!/bin/sh\nexit 7\n"), 0o700))
	r.cloud.Mount("lambda", lambdatest.Handler(map[string]*lambdatest.Function{"runner": lambdatest.Start(t, exits, t.TempDir(), nil)}))
	_, progress := r.cli(1, "push", "")
	assert.Contains(t, progress, "exit status 7")

	for _, reply := range []string{`null`, `{"statusCode": 200}`, `{"status": "ok"}`, `{"status": "failed"}`, `{"status": "applied"}`} {
		r.cloud.Mount("lambda", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) }))
		_, progress = r.cli(1, "push", "")
		assert.Contains(t, progress, "does not answer as dbmigrate-lambda does", reply)
	}
}

func TestTheReplyOfTheFirstReleaseIsStillRead(t *testing.T) {
	r := newRunner(t)
	r.cloud.Mount("lambda", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"status": "failed", "statements": [], "losses": [], "warnings": ["mind the gap"], "attemptCount": 1,
			"error": {"kind": "forbidden", "message": "it would lose data", "hint": "keepRemoved: true"}, "retries": null}`)
	}))
	_, progress := r.cli(3, "push", "")
	assert.Contains(t, progress, "warning: mind the gap\nforbidden: it would lose data\nkeepRemoved: true\n")
}

func TestAFunctionKilledByItsTimeoutIsCalledAgain(t *testing.T) {
	r := newRunner(t)
	r.cloud.Mount("lambda", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amz-Function-Error", "Unhandled")
		_, _ = io.WriteString(w, `{"errorType": "Sandbox.Timedout", "errorMessage": "Task timed out after 3.00 seconds"}`)
	}))
	_, err := r.migration("runner").Apply(t.Context())
	require.ErrorContains(t, err, "Raise the function's timeout")
	assert.Len(t, r.cloud.Calls(), 6)
}

func TestARequestOverLambdasLimitIsNotSent(t *testing.T) {
	r := newRunner(t)
	_, progress := r.cli(1, "push", "", "--database", strings.Repeat("x", lambdatest.MaxPayload))
	assert.Contains(t, progress, "limit of 6 MiB")
	assert.Empty(t, r.cloud.Calls())
}

func TestTheCallersCAFileTravelsWithTheRequest(t *testing.T) {
	r := newRunner(t)
	certificate, key := dbtest.SelfSigned(t)
	server := dbtest.PrivatePostgres(t, dbtest.Options{
		Settings: []string{"ssl=on"}, Files: map[string]string{"server.crt": certificate, "server.key": key},
	})
	// The function runs in another folder, so it cannot read this path.
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("ca.pem", []byte(certificate), 0o600))
	r.cli(2, "plan", "", "--url", server.URL("postgres"), "--ssl-mode", "verify-ca", "--ca-cert", "ca.pem")
	r.cli(2, "plan", "", "--url", server.URL("postgres")+"?sslmode=verify-ca&sslrootcert=ca.pem")
}
