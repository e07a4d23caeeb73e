package migrate_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func schema(fields string) string {
	return "datasource db {\n provider = \"postgresql\"\n}\nmodel User {\n id Int @id\n " + fields + "\n}\n"
}

type reporter struct {
	retries  []retry.Notice
	warnings []string
	onStatus func(line string)
}

func (r *reporter) Retry(notice retry.Notice)     { r.retries = append(r.retries, notice) }
func (r *reporter) Countdown(notice retry.Notice) { r.Status(notice.String()) }
func (r *reporter) Output(line string)            { r.Status("| " + line) }
func (r *reporter) Warn(message advice.Text)      { r.warnings = append(r.warnings, message.String()) }
func (r *reporter) Status(line string) {
	if r.onStatus != nil {
		r.onStatus(line)
	}
}

// skippingClock makes every wait pass at once.
type skippingClock struct{ now time.Time }

func (c *skippingClock) Now() time.Time                           { return c.now }
func (c *skippingClock) Sleep(_ context.Context, d time.Duration) { c.now = c.now.Add(d) }

func load(t *testing.T, text string) *source.Source {
	source, err := source.Load(settings.Settings{SchemaText: text})
	require.NoError(t, err)
	return source
}

func migration(t *testing.T, settings settings.Settings, options migrate.Options) *migrate.Migration {
	if settings.SchemaText == "" {
		settings.SchemaText = schema("")
	}
	m, err := migrate.New(settings, load(t, settings.SchemaText), options)
	require.NoError(t, err)
	return m
}

// Waits and connections here last an hour, so only a probe can get the push done.
func TestAProbeEndsEveryKindOfSleep(t *testing.T) {
	for _, kind := range []string{"refuse", "hold", "starting", "cut", "drop", "dns"} {
		t.Run(kind, func(t *testing.T) {
			url := dbtest.Postgres(t).NewDatabase(t)
			proxy := dbtest.NewProxy(t, url)
			seen := &reporter{}
			options, wake := migrate.Options{Reporter: seen}, proxy.Wake
			if dialer := map[string]*dbtest.Dialer{"drop": dbtest.DropPackets(), "dns": dbtest.FailDNS()}[kind]; dialer != nil {
				options.Dial, wake = dialer.DialContext, dialer.Wake
			} else {
				proxy.Sleep(dbtest.Mode(kind))
			}
			var status string
			seen.onStatus = func(line string) {
				if status == "" && strings.HasPrefix(line, "P10") {
					status = line
					time.AfterFunc(300*time.Millisecond, wake)
				}
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			limits := settings.Retry{InitialDelay: "1h", ConnectTimeout: "1h", Budget: "9h"}
			outcome, err := migration(t, settings.Settings{DatabaseURL: proxy.URL, Retry: limits}, options).Apply(ctx)

			require.NoError(t, err)
			assert.Regexp(t, `^P10(01|17) .*; attempt 1 of 6, .* left$`, status)
			assert.LessOrEqual(t, outcome.Record.Count, 2)
			assert.Empty(t, dbtest.Query(t, url, `SELECT * FROM "User"`))
		})
	}
}

func TestACutPushIsPlannedAgain(t *testing.T) {
	for _, at := range []string{"CREATE TABLE", "COMMIT"} {
		url := dbtest.Postgres(t).NewDatabase(t)
		proxy := dbtest.NewProxy(t, url)
		proxy.CutOnceAfter(at)
		seen := &reporter{}
		outcome, err := migration(t, settings.Settings{DatabaseURL: proxy.URL}, migrate.Options{Reporter: seen}).Apply(t.Context())
		require.NoError(t, err, at)
		assert.Equal(t, 2, outcome.Record.Count)
		assert.Equal(t, "P1017", seen.retries[0].Code)
		assert.Empty(t, dbtest.Query(t, url, `SELECT * FROM "User"`))
	}
}

func TestTheRecordIsCarriedOn(t *testing.T) {
	proxy := dbtest.NewProxy(t, dbtest.Postgres(t).NewDatabase(t))
	proxy.Sleep(dbtest.Refuse)
	settings, clock := settings.Settings{DatabaseURL: proxy.URL}, &skippingClock{}
	first, err := migration(t, settings, migrate.Options{Clock: clock}).Apply(t.Context())
	require.ErrorContains(t, err, "transient: P1001")
	assert.Equal(t, migrate.Record{
		Count: 6, LastAt: clock.now, LastErrorKind: failure.Transient, LastError: failure.From(err).Reason(),
	}, first.Record)

	proxy.Wake()
	second, err := migration(t, settings, migrate.Options{Clock: clock, Record: first.Record}).Apply(t.Context())
	require.NoError(t, err)
	assert.Equal(t, migrate.Record{Count: 7, LastAt: clock.now}, second.Record)
}

func TestMistakesFailOnTheFirstAttempt(t *testing.T) {
	server := dbtest.Postgres(t)
	url := server.NewDatabase(t)
	for want, settings := range map[string]settings.Settings{
		"P1000":            {DatabaseURL: url, Connection: settings.Connection{Password: "wrong"}},
		"P1003":            {DatabaseURL: server.URL(server.NewName()), CreateDatabase: new(false)},
		"no_such_function": {DatabaseURL: url, SchemaText: schema(`n Int @default(dbgenerated("no_such_function()"))`)},
		// The server quotes the name, which here is the password too.
		`user "[secret]"`: {DatabaseURL: url, Connection: settings.Connection{Username: "a b/c", Password: "a b/c"}},
	} {
		outcome, err := migration(t, settings, migrate.Options{}).Apply(t.Context())
		assert.ErrorContains(t, err, want)
		assert.Contains(t, outcome.Record.LastError, want)
		assert.Equal(t, []any{1, failure.Permanent}, []any{outcome.Record.Count, outcome.Record.LastErrorKind}, want)
	}
}

func TestANewPasswordGetsAGrace(t *testing.T) {
	server := dbtest.Postgres(t)
	url, user := server.NewDatabase(t), server.NewName()
	dbtest.Exec(t, url, fmt.Sprintf("CREATE ROLE %q SUPERUSER LOGIN PASSWORD 'old'", user))
	seen := &reporter{onStatus: func(line string) {
		if strings.HasPrefix(line, "P1000") {
			dbtest.Exec(t, url, fmt.Sprintf("ALTER ROLE %q PASSWORD 'new'", user))
		}
	}}
	settings := settings.Settings{DatabaseURL: url, Connection: settings.Connection{Username: user, Password: "new"}}
	_, err := migration(t, settings, migrate.Options{Reporter: seen, Clock: &skippingClock{}, PasswordChanged: true}).Apply(t.Context())
	require.NoError(t, err)
	assert.Len(t, seen.retries, 1)
}

func TestOnlyApplyCreatesTheDatabase(t *testing.T) {
	server := dbtest.Postgres(t)
	seen := &reporter{}
	m := migration(t, settings.Settings{DatabaseURL: server.URL(server.NewName())}, migrate.Options{Reporter: seen})
	for range 2 {
		planned, err := m.Plan(t.Context())
		require.NoError(t, err)
		assert.True(t, planned.DatabaseMissing)
		assert.Contains(t, strings.Join(planned.Statements, ""), "CREATE TABLE")
	}
	_, err := m.Apply(t.Context())
	require.NoError(t, err)
	assert.Contains(t, seen.warnings[len(seen.warnings)-1], "so it was created")
	planned, err := m.Plan(t.Context())
	require.NoError(t, err)
	assert.Empty(t, planned.Statements)
}

func TestPreview(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	before := schema("nickname String")
	_, err := migration(t, settings.Settings{DatabaseURL: url, SchemaText: before}, migrate.Options{}).Apply(t.Context())
	require.NoError(t, err)
	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'x')`)
	previous, err := source.Open(load(t, before).Stored())
	require.NoError(t, err)

	outcome, err := migration(t, settings.Settings{DatabaseURL: url}, migrate.Options{}).Preview(t.Context(), previous)
	require.ErrorContains(t, err, "forbidden")
	assert.Len(t, outcome.Losses, 1)

	settings := settings.Settings{DatabaseURL: url, Retry: settings.Retry{PreviewWait: "100ms"}}
	for why, options := range map[string]migrate.Options{
		"the password is changing":                        {PasswordChanged: true},
		"the database did not answer within 100ms (P1001": {Dial: dbtest.DropPackets().DialContext},
	} {
		outcome, err := migration(t, settings, options).Preview(t.Context(), previous)
		require.NoError(t, err)
		assert.Contains(t, outcome.Estimated, "from the last applied schema, because "+why)
		assert.Contains(t, strings.Join(outcome.Statements, ""), "DROP COLUMN")
		assert.Contains(t, fmt.Sprint(outcome.Warnings), "nickname")
	}
}

func TestAScriptsPasswordReachesOnlyTheServer(t *testing.T) {
	url, dir := dbtest.Postgres(t).NewDatabase(t), t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"1_a/migration.sql": {Data: []byte(`CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w;
			CREATE USER MAPPING FOR PUBLIC SERVER s OPTIONS (password 'hunter2')`)},
		"2_b/migration.sql": {Data: []byte("ALTER ROLE nobody PASSWORD 'hunter2'")},
	}))
	settings := settings.Settings{DatabaseURL: url, MigrationsPath: dir}
	source, err := source.Load(settings)
	require.NoError(t, err)
	m, err := migrate.New(settings, source, migrate.Options{})
	require.NoError(t, err)

	estimated, err := migrate.Estimate(settings, source, nil, "of a test", migrate.Options{})
	require.NoError(t, err)
	planned, err := m.Plan(t.Context())
	require.NoError(t, err)
	applied, err := m.Apply(t.Context())
	require.ErrorContains(t, err, "P3018")
	assert.NotContains(t, err.Error(), "hunter2")
	for _, outcome := range []migrate.Outcome{estimated, planned, applied} {
		assert.Contains(t, outcome.Statements[0], "(password [secret])")
		assert.NotContains(t, fmt.Sprint(outcome), "hunter2")
	}
	assert.Equal(t, [][]string{{"{password=hunter2}"}}, dbtest.Query(t, url, "SELECT umoptions FROM pg_user_mappings"))
}
