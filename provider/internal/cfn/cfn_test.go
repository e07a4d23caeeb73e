package cfn_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cfn"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/report"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type object = map[string]any

type skippingClock struct{ now time.Time }

func (c *skippingClock) Now() time.Time                           { return c.now }
func (c *skippingClock) Sleep(_ context.Context, d time.Duration) { c.now = c.now.Add(d) }

func users(fields ...string) string {
	return "datasource db {\n provider = \"postgresql\"\n}\nmodel User {\n id Int @id\n" + strings.Join(fields, "\n") + "\n}\n"
}

// stack has the resource, for a cluster that can be put to sleep.
type stack struct {
	*awstest.Server
	t        *testing.T
	id, url  string
	proxy    *dbtest.Proxy
	clock    *skippingClock
	log      strings.Builder
	resource cfn.Resource
}

func newStack(t *testing.T) *stack {
	s := &stack{
		Server: awstest.New(t), t: t, id: awstest.StackARN, url: dbtest.Postgres(t).NewDatabase(t),
		clock: &skippingClock{time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)},
	}
	s.proxy = dbtest.NewProxy(t, s.url)
	s.Setenv(t)
	s.Host(t, s.proxy.URL)
	s.status("UPDATE_IN_PROGRESS")
	s.resource.Options = migrate.Options{Clock: s.clock, Reporter: report.Log{Logger: slog.New(slog.NewTextHandler(&s.log, nil))}}
	t.Cleanup(func() { assert.NotContains(t, s.log.String(), dbtest.Password) })
	return s
}

func (s *stack) status(status string) { s.Update(func(s *awstest.State) { s.StackStatus = status }) }

// start calls onEvent, and returns the event for isComplete.
func (s *stack) start(requestType string, properties object) (cfn.Event, error) {
	properties["ServiceToken"] = "arn:aws:lambda:eu-west-1:123456789012:function:provider"
	if properties["aws"] == nil {
		properties["aws"] = object{"clusterArn": awstest.ClusterARN}
	}
	event := cfn.Event{RequestType: requestType, StackID: s.id, LogicalResourceID: "Migration", ResourceProperties: properties}
	answer, err := s.resource.Handle(s.t.Context(), event)
	event.Start, _ = answer.(cfn.Start)
	return event, err
}

func (s *stack) poll(event cfn.Event) (cfn.Progress, error) {
	answer, err := s.resource.Handle(s.t.Context(), event)
	progress, _ := answer.(cfn.Progress)
	return progress, err
}

// send is a request that must end on its first poll.
func (s *stack) send(requestType string, properties object) (map[string]string, error) {
	s.t.Helper()
	event, err := s.start(requestType, properties)
	if err != nil {
		return nil, err
	}
	progress, err := s.poll(event)
	require.Equal(s.t, err == nil, progress.IsComplete)
	return progress.Data, err
}

func (s *stack) succeeds(requestType string, properties object) map[string]string {
	s.t.Helper()
	data, err := s.send(requestType, properties)
	require.NoError(s.t, err)
	return data
}

// withAda creates the resource, and a row that has a nickname.
func (s *stack) withAda() *stack {
	s.succeeds("Create", object{"schemaText": users("nickname String?")})
	dbtest.Exec(s.t, s.url, `INSERT INTO "User" VALUES (1, 'Ada')`)
	return s
}

func (s *stack) rows() string { return fmt.Sprint(dbtest.Query(s.t, s.url, `TABLE "User"`)) }

func TestPollsAreIncompleteUntilTheDatabaseWakes(t *testing.T) {
	s := newStack(t)
	s.proxy.Sleep(dbtest.Refuse)
	event, err := s.start("Create", object{"schemaText": users(), "retry": object{"maxAttempts": "2"}})
	require.NoError(t, err)
	for range 3 {
		progress, err := s.poll(event)
		require.NoError(t, err)
		assert.Equal(t, cfn.Progress{}, progress)
	}
	assert.Equal(t, 3, strings.Count(s.log.String(), "attempt=1 maxAttempts=2"), "maxAttempts counts within one poll")

	s.proxy.Wake()
	progress, err := s.poll(event)
	require.NoError(t, err)
	assert.True(t, progress.IsComplete)
	assert.Equal(t, "1", progress.Data["statementCount"])
	assert.Equal(t, "[]", s.rows())
}

func TestTheBudgetRunsAcrossPollsAndEndsWithTheLastError(t *testing.T) {
	s := newStack(t)
	s.proxy.Sleep(dbtest.Refuse)
	event, err := s.start("Create", object{"schemaText": users(), "retry": object{"budget": "4m"}})
	require.NoError(t, err)
	polls := 0
	for ; err == nil && polls < 10; polls++ {
		_, err = s.poll(event)
		s.clock.now = s.clock.now.Add(5 * time.Second)
	}
	require.ErrorContains(t, err, "transient: P1001")
	require.ErrorContains(t, err, "Gave up after 4m0s, at the limit of retry.budget")
	assert.Equal(t, 3, polls)
	assert.Equal(t, 4*time.Minute+5*time.Second, s.clock.now.Sub(event.StartedAt))

	// A poll that comes late has no earlier error to repeat, so it tries for itself.
	_, err = s.poll(event)
	require.ErrorContains(t, err, "P1001")
	s.proxy.Wake()
	progress, err := s.poll(event)
	require.NoError(t, err)
	assert.True(t, progress.IsComplete)
}

func TestMistakesAndLossesFailAtOnce(t *testing.T) {
	s := newStack(t).withAda()
	began := s.clock.now
	for want, properties := range map[string]object{
		"permanent: P1012":                 {"schemaText": users("nickname Strin")},
		"permanent: .*\n?.*no_such":        {"schemaText": users("nickname String?", `n Int @default(dbgenerated("no_such()"))`)},
		"(?s)permanent: .*keepRemovd":      {"schemaText": users(), "keepRemovd": "true", "acceptDataLoss": "true"},
		"(?s)permanent: .*acceptDataLoss":  {"schemaText": users(), "acceptDataLoss": "perhaps"},
		"(?s)permanent: .*retry.budget":    {"schemaText": users(), "retry": object{"budget": "300"}},
		"(?s)forbidden: .*User.nickname.*": {"schemaText": users(), "acceptDataLoss": "false"},
	} {
		_, err := s.send("Update", properties)
		assert.Regexp(t, want, err)
	}
	assert.Equal(t, began, s.clock.now)
	assert.Equal(t, "[[1 Ada]]", s.rows())
}

func TestALongReasonFitsTheResponseAndIsLoggedWhole(t *testing.T) {
	s := newStack(t)
	var fields []string
	for i := range 60 {
		fields = append(fields, fmt.Sprintf(`f%d Int @default(1) @map("<名前&%d>")`, i, i))
	}
	s.succeeds("Create", object{"schemaText": users(fields...)})
	dbtest.Exec(t, s.url, `INSERT INTO "User" VALUES (1)`)
	_, err := s.send("Update", object{"schemaText": users()})
	require.ErrorContains(t, err, "the rest is in the function's log")
	require.ErrorContains(t, err, "acceptDataLossFor")
	assert.Equal(t, failure.Forbidden, failure.From(err).Kind)
	encoded, _ := json.Marshal(err.Error())
	assert.Less(t, len(encoded), 4096/2)
	assert.NotContains(t, string(encoded), `\ufffd`)
	assert.Contains(t, s.log.String(), "<名前&59>")
}

func TestPropertiesArriveAsStrings(t *testing.T) {
	s := newStack(t).withAda()
	s.succeeds("Update", object{
		"schemaText": users("handle String?"), "renames": object{"User.nickname": "User.handle"}, "createDatabase": "false",
		"connection": object{"port": fmt.Sprint(dbtest.Postgres(t).Port)}, "triggers": []any{"1", object{"a": "b"}},
		"ServiceTimeout": "3600",
	})
	s.succeeds("Update", object{"schemaText": users(), "keepRemoved": "true"})
	assert.Equal(t, [][]string{{"Ada"}}, dbtest.Query(t, s.url, `SELECT handle FROM "User"`))
	s.succeeds("Update", object{"schemaText": users(), "acceptDataLossFor": []any{"User.handle"}})
	assert.Equal(t, "[[1]]", s.rows())
}

func TestDeleteCallsNothingWhateverTheProperties(t *testing.T) {
	s := newStack(t)
	s.succeeds("Delete", object{"schemaText": users(), "acceptDataLoss": "true"})
	s.succeeds("Delete", object{"schemaPath": "gone.prisma", "misspelt": "true"})
	assert.Empty(t, s.Calls())
	assert.Zero(t, s.proxy.Connections())
}

func TestThePhysicalIDNeverChanges(t *testing.T) {
	s := newStack(t)
	created, err := s.start("Create", object{})
	require.NoError(t, err)
	assert.Equal(t, "dbmigrate-Migration", created.PhysicalResourceID)
	for _, requestType := range []string{"Update", "Delete"} {
		event := cfn.Event{
			RequestType: requestType, StackID: s.id, LogicalResourceID: "Renamed", Start: cfn.Start{PhysicalResourceID: "earlier"},
		}
		answer, err := s.resource.Handle(t.Context(), event)
		require.NoError(t, err)
		assert.Equal(t, "earlier", answer.(cfn.Start).PhysicalResourceID)
	}
}
