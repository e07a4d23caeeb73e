package faults_test

import (
	"context"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/report"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

const (
	poolSize = 3
	// Attempts: a push gives up at its first failure, or outlasts the fault.
	once, persistent = 1, 500

	empty = "DROP SCHEMA public CASCADE; CREATE SCHEMA public;"
)

// rig is one scenario on a database of its own, behind a tap.
type rig struct {
	scenario
	observer
	server *dbtest.Server
	tap    *dbtest.Tap
	// pooler is PgBouncer's URL, if it stands between the tap and the server.
	pooler string
	// setup is the script that brings back the state before the push.
	setup          string
	before, wanted state
	// messages are those of a push that nothing disturbs.
	messages []dbtest.Message
}

func newRig(t *testing.T, server *dbtest.Server, s scenario, pooled bool) *rig {
	name := server.NewName()
	dbtest.Exec(t, server.URL("postgres"), "CREATE DATABASE "+name)
	r := &rig{scenario: s, server: server, observer: observer{url: server.URL(name)}}
	upstream := r.url
	if pooled {
		r.pooler = server.PgBouncer(t, name, poolSize)
		upstream = r.pooler
	}
	r.tap = dbtest.NewTap(t, upstream)
	r.ask(t, valuesFunction)
	t.Cleanup(func() { _ = r.conn.Close(context.Background()) })

	old, err := apply(t.Context(), settings.Settings{SchemaText: s.oldSchema, DatabaseURL: r.url}, nil)
	require.NoError(t, err)
	r.setup = empty + strings.Join(old.Statements, ";") + ";" + s.rows
	r.ask(t, s.rows)
	r.before = r.state(t)

	r.tap.Judge(func(message dbtest.Message) dbtest.Verdict {
		// A goodbye may come after the push has returned.
		if !message.FromClient || message.Type != 'X' {
			r.messages = append(r.messages, message)
		}
		return dbtest.Pass
	})
	outcome, err := r.push(t.Context(), once, nil)
	r.tap.Judge(nil)
	require.NoError(t, err)
	require.Contains(t, strings.Join(outcome.Statements, "\n"), s.says)
	r.wanted = r.state(t)
	require.Equal(t, r.before.Kept, r.wanted.Kept)

	r.ask(t, empty)
	_, err = apply(t.Context(), settings.Settings{SchemaText: s.settings.SchemaText, DatabaseURL: r.url}, nil)
	require.NoError(t, err)
	require.Equal(t, r.state(t).Catalog, r.wanted.Catalog, "the change must end where a fresh push does")
	return r
}

func apply(ctx context.Context, settings settings.Settings, reporter report.Reporter) (migrate.Outcome, error) {
	source, err := source.Load(settings)
	if err != nil {
		return migrate.Outcome{}, err
	}
	migration, err := migrate.New(settings, source, migrate.Options{Reporter: reporter})
	if err != nil {
		return migrate.Outcome{}, err
	}
	return migration.Apply(ctx)
}

// push runs the scenario's change through the tap.
func (r *rig) push(ctx context.Context, attempts int, reporter report.Reporter) (migrate.Outcome, error) {
	given := r.settings
	given.DatabaseURL = r.tap.URL
	given.Retry = settings.Retry{MaxAttempts: &attempts, InitialDelay: "1ms", MaxDelay: "50ms", Budget: "30s", AttemptTimeout: "1m"}
	return apply(ctx, given, reporter)
}

// judge holds a disturbed push to the guarantees.
func (r *rig) judge(t *testing.T, outcome migrate.Outcome, err error) {
	t.Helper()
	now := r.settled(t)
	switch {
	case err == nil:
		require.Equal(t, r.wanted, now, "a success must be in sync")
	case failure.From(err).Kind != failure.Transient:
		require.Fail(t, "a fault must be worth another run", "%v", err)
	case !outcome.Partial && now != r.wanted:
		require.Equal(t, r.before, now, "a failure that is not partial must be all or nothing: %v", err)
	}
	r.converge(t, now)
}

// settled returns the state once the push has left the server, and checks that no row is lost.
func (r *rig) settled(t *testing.T) state {
	t.Helper()
	r.tap.Judge(nil)
	if r.pooler == "" {
		r.awaitNone(t, "")
	} else {
		r.requireCleanPool(t)
		r.awaitNone(t, busy)
	}
	now := r.state(t)
	require.Equal(t, r.before.Kept, now.Kept, "rows were lost or changed")
	if now.Doomed != r.before.Doomed {
		require.Equal(t, r.wanted.Doomed, now.Doomed, "an approved loss must be all or nothing")
	}
	return now
}

// converge checks that the next run ends in sync, with no invalid index or scaffolding.
func (r *rig) converge(t *testing.T, from state) {
	t.Helper()
	next, err := r.push(t.Context(), once, nil)
	require.NoError(t, err, "the next run")
	require.Equal(t, from == r.wanted, len(next.Statements) == 0, "the next run did: %q", next.Statements)
	require.Equal(t, r.wanted, r.settled(t), "after the next run")
}

// requireCleanPool takes all of the pooler's connections at once, as the application would get them.
func (r *rig) requireCleanPool(t *testing.T) {
	t.Helper()
	for range poolSize {
		conn, err := pgconn.Connect(t.Context(), r.pooler)
		require.NoError(t, err)
		defer conn.Close(t.Context())
		// The pooler itself sets these for each client.
		results, err := conn.Exec(t.Context(), `BEGIN; SELECT string_agg(name, ' ') FROM pg_settings WHERE source = 'session'
  AND name NOT IN ('application_name', 'client_encoding', 'standard_conforming_strings') AND name NOT LIKE 'transaction%'`).ReadAll()
		require.NoError(t, err)
		defer func() { _ = conn.Exec(t.Context(), "ROLLBACK").Close() }()
		require.Empty(t, string(results[1].Rows[0][0]), "settings left in the pool")
	}
}
