package migrate

import (
	"cmp"
	"context"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

func (m *Migration) loop() retry.Loop {
	server, options := m.given.Address(), m.settings.AWS
	if fixed := m.target.Load(); options == (AWS{}) {
		server = fixed.server
	} else if m.given.Host == "" || options.DataAPI {
		server = cmp.Or(options.ClusterARN, options.SecretARN, options.RunnerFunction)
	}
	return retry.Loop{
		Policy:   m.limits.Policy,
		Server:   retry.Shared(server),
		Probe:    m.probe,
		Observer: m.report,
		Clock:    m.options.Clock,
		Jitter:   m.options.Jitter,
		Earlier:  m.options.Record.Count,
		Grace:    m.grace,
	}
}

// probe asks the database that the last attempt found.
func (m *Migration) probe(ctx context.Context) bool {
	found := m.target.Load()
	if m.admitted.Load() {
		// A server that has let us in and then cut the work would answer a plain probe at once.
		return found.Rehearse(ctx)
	}
	return found != nil && found.probe(ctx)
}

// grace is how long a permanent failure is borne with: rejected credentials, where they may be new.
func (m *Migration) grace(failed *failure.Error) time.Duration {
	switch {
	case failed.Code != failure.CodeCredentials:
		return 0
	case m.settings.AWS.IAMAuth:
		return grantGrace
	case m.options.PasswordChanged, m.cloud.secret != "" && (m.given.Password == "" || m.settings.AWS.DataAPI):
		return passwordGrace
	}
	return 0
}

// work is what one attempt does, once the database has been found.
type work func(context.Context, *retry.Attempt, *target) (Outcome, error)

// run is the only way from a Migration to its database, so that all that comes back is recorded
// and scrubbed.
func (m *Migration) run(ctx context.Context, loop retry.Loop, try work) (Outcome, error) {
	var outcome Outcome
	tally, err := loop.Run(ctx, func(ctx context.Context, attempt *retry.Attempt) error {
		found, err := m.locate(ctx, attempt)
		if err == nil {
			attempt.Reaches(found.server)
			earlier := outcome
			if outcome, err = try(ctx, attempt, found); err != nil {
				// What an earlier attempt did stands, even if this one never connected.
				outcome.Partial = outcome.Partial || earlier.Partial
				if len(outcome.Migrations) == 0 {
					outcome.Migrations = earlier.Migrations
				}
			}
		}
		return m.explain(ctx, attempt, err)
	})
	return m.conclude(outcome, tally, err)
}

// publish reports an outcome's warnings, and scrubs it in place. The SQL of a push stays exact.
func (m *Migration) publish(outcome Outcome) {
	m.report.warnAll(outcome.Warnings)
	if m.source != nil && m.source.folder != nil {
		// A runner function has masked the scripts too, but may not know all of this side's secrets.
		for i, script := range outcome.Statements {
			outcome.Statements[i] = m.report.script(script)
		}
	}
}

func (m *Migration) conclude(outcome Outcome, tally retry.Tally, err error) (Outcome, error) {
	m.publish(outcome)
	outcome.Record = Record{Count: tally.Count, LastAt: tally.LastAt.UTC(), SnapshotID: m.snapshotID}
	if tally.LastAt.IsZero() {
		outcome.Record.LastAt = m.options.Record.LastAt
	}
	if err == nil {
		return outcome, nil
	}
	clean := m.report.failure(err)
	outcome.Record.LastError, outcome.Record.LastErrorKind = clean.Reason(), clean.Kind
	return outcome, clean
}
