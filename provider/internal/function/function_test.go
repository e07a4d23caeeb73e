package function_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda/messages"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cfn"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/function"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// settingsJSON is for a model User with an id and the given fields.
func settingsJSON(url, fields string) string {
	text, _ := json.Marshal(settings.Settings{
		DatabaseURL: url, SchemaText: "datasource db {\n provider = \"postgresql\"\n}\nmodel User {\n id Int @id\n" + fields + "\n}\n",
	})
	return string(text)
}

func call(ctx context.Context, t *testing.T, settings, payload string) (any, error) {
	t.Helper()
	var log strings.Builder
	handler := function.Handler{Settings: settings, Log: slog.New(slog.NewJSONHandler(&log, nil)), Clock: retry.SystemClock{}}
	answer, err := handler.Handle(ctx, json.RawMessage(payload))
	assert.NotContains(t, fmt.Sprint(answer, err, log.String()), dbtest.Password)
	return answer, err
}

func succeeds(t *testing.T, settings, payload string) migrate.Summary {
	t.Helper()
	answer, err := call(t.Context(), t, settings, payload)
	require.NoError(t, err)
	return answer.(migrate.Summary)
}

func fails(t *testing.T, settings, payload, kind, text string) {
	t.Helper()
	_, err := call(t.Context(), t, settings, payload)
	var thrown messages.InvokeResponse_Error
	require.ErrorAs(t, err, &thrown, payload)
	assert.Equal(t, kind, thrown.Type, payload)
	assert.Contains(t, thrown.Message, text)
}

func TestPlanDeployAndForce(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	wide, narrow := settingsJSON(url, "nickname String"), settingsJSON(url, "")
	planned := succeeds(t, wide, `{"command": "plan"}`)
	assert.Equal(t, migrate.Changes, planned.Status)
	assert.Equal(t, planned.Statements, succeeds(t, wide, `{"command": "deploy"}`).Statements)
	assert.Equal(t, migrate.InSync, succeeds(t, wide, `{"command": "plan"}`).Status)

	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'Ada')`)
	for _, payload := range []string{`{"command": "deploy"}`, `{"command": "plan"}`, `{}`, `null`, ``} {
		fails(t, narrow, payload, "forbidden", "User.nickname")
	}
	assert.Equal(t, [][]string{{"1", "Ada"}}, dbtest.Query(t, url, `TABLE "User"`))
	assert.Equal(t, migrate.Applied, succeeds(t, narrow, `{"command": "force"}`).Status)
	assert.Equal(t, [][]string{{"1"}}, dbtest.Query(t, url, `TABLE "User"`))
}

func TestBadCallsNeverConnect(t *testing.T) {
	proxy := dbtest.NewProxy(t, dbtest.Postgres(t).URL("postgres"))
	good := settingsJSON(proxy.URL, "")
	fails(t, good, `{"command": "reset"}`, "forbidden", "reset")
	fails(t, "", `{"command": "reset"}`, "forbidden", "reset")
	fails(t, good, `{"command": "migrate"}`, "permanent", "Give deploy, force or plan")
	fails(t, good, `{"command": "`+proxy.URL+`"}`, "permanent", "is not a command")
	fails(t, good, `{"command": 1}`, "permanent", "cannot be read")
	fails(t, good, `"plan"`, "permanent", "cannot be read")
	fails(t, good, `{"RequestType": "Replace"}`, "permanent", "Replace")
	fails(t, "", `{}`, "permanent", "$DBMIGRATE_SETTINGS is not set")
	fails(t, proxy.URL, `{}`, "permanent", "$DBMIGRATE_SETTINGS is not a JSON object")
	fails(t, strings.Replace(good, "databaseUrl", "url", 1), `{}`, "permanent", "url")
	assert.Zero(t, proxy.Connections())
}

func TestBrokenSettingsDoNotHoldUpADelete(t *testing.T) {
	answer, err := call(t.Context(), t, "{", `{"RequestType": "Delete", "StartedAt": "2030-01-02T03:04:05Z"}`)
	require.NoError(t, err)
	assert.True(t, answer.(cfn.Progress).IsComplete)
}

// announced tells of a deadline and never ends, so only the handler itself can stop the work.
type announced struct {
	context.Context
	deadline time.Time
}

func (a announced) Deadline() (time.Time, bool) { return a.deadline, true }

func TestItStopsBeforeItsDeadlineAndLeavesNothingRunning(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	dbtest.Exec(t, url, `
		CREATE SCHEMA test; CREATE SEQUENCE test.stalls;
		CREATE FUNCTION test.stall() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''test.stalls''), pg_sleep(600); END';
		CREATE EVENT TRIGGER stall ON ddl_command_end EXECUTE FUNCTION test.stall()`)
	poll := fmt.Sprintf(`{"RequestType": "Create", "StartedAt": %q, "ResourceProperties": %s}`, time.Now().Format(time.RFC3339),
		settingsJSON(url, ""))
	// A busy machine may need longer to get as far as the statement.
	for limit := 400 * time.Millisecond; dbtest.Query(t, url, "SELECT is_called FROM test.stalls")[0][0] == "f"; limit *= 2 {
		answer, err := call(announced{t.Context(), time.Now().Add(limit)}, t, "", poll)
		require.NoError(t, err)
		require.Equal(t, cfn.Progress{}, answer)
	}
	assert.Eventually(t, func() bool {
		others, err := dbtest.Run(t.Context(), url, `SELECT 1 FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`)
		return err == nil && len(others) == 0
	}, time.Minute, 20*time.Millisecond)
	assert.Empty(t, dbtest.Query(t, url, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'"))
}

func TestTheLogKeepsEachStatementWithItsTime(t *testing.T) {
	var log strings.Builder
	handler := function.Handler{
		Settings: settingsJSON(dbtest.Postgres(t).NewDatabase(t), "name String @unique"),
		Log:      slog.New(slog.NewJSONHandler(&log, nil)), Clock: retry.SystemClock{},
	}
	_, err := handler.Handle(t.Context(), nil)
	require.NoError(t, err)
	assert.Regexp(t, `"msg":"ran","sql":"CREATE TABLE .*,"ms":[\d.]*[1-9].*\n.*"msg":"ran","sql":"CREATE UNIQUE INDEX`, log.String())
}
