package migrate

import (
	"context"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// passwordGrace is how long a server may take to accept a password that this update changed.
const passwordGrace = 30 * time.Second

func (m *Migration) loop() retry.Loop {
	loop := retry.Loop{
		Policy:   m.limits.Policy,
		Server:   retry.Shared(m.target.params.Address()),
		Probe:    m.target.Probe,
		Observer: m.report,
		Clock:    m.options.Clock,
		Jitter:   m.options.Jitter,
		Earlier:  m.options.Record.Count,
	}
	if m.options.PasswordChanged {
		loop.Grace = map[string]time.Duration{failure.CodeCredentials: passwordGrace}
	}
	return loop
}

// run is the only way from a Migration to its database, so that all that comes back is recorded
// and scrubbed.
func (m *Migration) run(
	ctx context.Context, loop retry.Loop, try func(context.Context, *retry.Attempt) (Outcome, error),
) (Outcome, error) {
	var outcome Outcome
	tally, err := loop.Run(ctx, func(ctx context.Context, attempt *retry.Attempt) (err error) {
		outcome, err = try(ctx, attempt)
		return err
	})
	m.report.warnAll(outcome.Warnings)
	outcome.Record = Record{Count: tally.Count, LastAt: tally.LastAt.UTC()}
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
