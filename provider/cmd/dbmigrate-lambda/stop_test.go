package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/lambdatest"
)

// deployment is the built CLI, deploying one migration through the real function.
type deployment struct {
	*lambdatest.Function
	t      *testing.T
	cloud  *awstest.Server
	cmd    *exec.Cmd
	output strings.Builder
}

func newDeployment(t *testing.T, url, script string, flags ...string) *deployment {
	d, folder := &deployment{t: t, cloud: awstest.New(t)}, t.TempDir()
	d.Function = lambdatest.Start(t, built.Lambda(t), t.TempDir(), d.cloud.Env())
	d.cloud.Mount("lambda", d.handler())
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{"1_first/migration.sql": {Data: []byte(script)}}))
	d.cmd = exec.CommandContext(t.Context(), built.CLI(t),
		append([]string{"deploy", "--json", "--migrations", folder, "--url", url, "--runner-function", lambdatest.ARN("runner")}, flags...)...)
	d.cmd.Env, d.cmd.Stdout, d.cmd.Stderr = d.cloud.Env(), &d.output, &d.output
	return d
}

func (d *deployment) handler() http.Handler {
	return lambdatest.Handler(map[string]*lambdatest.Function{"runner": d.Function})
}

func (d *deployment) await(condition func() bool) {
	d.t.Helper()
	require.Eventually(d.t, condition, 30*time.Second, 50*time.Millisecond)
}

func (d *deployment) isRetrying() bool { return strings.Contains(d.Logs(), "P1001") }

func (d *deployment) interrupt() string {
	require.NoError(d.t, d.cmd.Process.Signal(os.Interrupt))
	require.Error(d.t, d.cmd.Wait(), d.output.String())
	return d.output.String()
}

func TestCtrlCStopsTheFunctionsStatementAndNoOther(t *testing.T) {
	t.Parallel()
	for name, server := range map[string]struct {
		database        func(*testing.T) string
		sleep, sleepers string
	}{
		"PostgreSQL": {
			func(t *testing.T) string { return dbtest.Postgres(t).NewDatabase(t) }, "SELECT pg_sleep(100);",
			"SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'",
		},
		"MySQL": {
			func(t *testing.T) string { return dbtest.MySQL(t).NewDatabase(t) }, "SELECT SLEEP(100);",
			"SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND state = 'User sleep'",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := server.database(t)
			working, waiting := newDeployment(t, url, server.sleep), newDeployment(t, url, server.sleep)
			sleepers := func() int { return len(dbtest.Query(t, url, server.sleepers)) }
			require.NoError(t, working.cmd.Start())
			working.await(func() bool { return sleepers() == 1 })
			require.NoError(t, waiting.cmd.Start())
			waiting.await(waiting.Busy)

			assert.Contains(t, waiting.interrupt(), "has stopped at its caller's request")
			assert.Equal(t, 1, sleepers(), "the run that holds the lock goes on")
			assert.Contains(t, working.interrupt(), "has stopped at its caller's request")
			assert.Zero(t, sleepers())
		})
	}
}

func TestARunThatWaitsForTheDatabaseBeginsOnlyForACallerThatIsStillThere(t *testing.T) {
	t.Parallel()
	leftURL, stayedURL := dbtest.Postgres(t).NewDatabase(t), dbtest.Postgres(t).NewDatabase(t)
	start := func(url string) (*deployment, *dbtest.Proxy) {
		proxy := dbtest.NewProxy(t, url)
		proxy.Sleep(dbtest.Refuse)
		d := newDeployment(t, proxy.URL, "CREATE TABLE a (n int);", "--initial-delay", "2m", "--max-delay", "2m", "--budget", "10m")
		require.NoError(t, d.cmd.Start())
		d.await(d.isRetrying)
		return d, proxy
	}
	stayed, stayedProxy := start(stayedURL)
	left, leftProxy := start(leftURL)
	assert.Contains(t, left.interrupt(), "still waiting for the database will change nothing")
	leftProxy.Wake()
	stayedProxy.Wake()

	left.await(func() bool { return !left.Busy() })
	assert.Empty(t, dbtest.Query(t, leftURL, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
	require.NoError(t, stayed.cmd.Wait(), stayed.output.String())
	assert.Regexp(t, `"attemptCount": ?2\b`, stayed.output.String())
	assert.Len(t, stayed.cloud.Calls(), 2)
	dbtest.Exec(t, stayedURL, "TABLE a")
}

// With the lease and the command to stop taken out, each side sees what an earlier release of the other would send.
func TestAnEarlierFunctionIsSaidToGoOnAndDoes(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t).NewDatabase(t)
	proxy := dbtest.NewProxy(t, url)
	proxy.Sleep(dbtest.Refuse)
	d := newDeployment(t, proxy.URL, "CREATE TABLE a (n int);")
	d.cloud.Mount("lambda", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var job object
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&job))
		if delete(job, "lease"); job["command"] != "run/1" {
			job["command"] = "unknown"
		}
		body, _ := json.Marshal(job)
		r.Body = io.NopCloser(bytes.NewReader(body))
		d.handler().ServeHTTP(w, r)
	}))
	require.NoError(t, d.cmd.Start())
	d.await(d.isRetrying)
	assert.Contains(t, d.interrupt(), "could not be told to stop, and may still apply the change")
	proxy.Wake()
	d.await(func() bool { return !d.Busy() })
	dbtest.Exec(t, url, "TABLE a")
}
