package faults_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// A shutdown can wait for a login that the tap is holding, by default for longer than a push's budget.
func durable(t *testing.T) *dbtest.Server {
	return dbtest.PrivatePostgres(t, dbtest.Options{Settings: []string{"synchronous_commit=on", "authentication_timeout=8s"}})
}

func TestRestart(t *testing.T) {
	t.Parallel()
	kind{percent: 4, server: durable(t)}.each(t, func(t *testing.T, f fault) {
		how := dbtest.Restart{Crash: f.dice.IntN(2) == 0}
		f.disturb(t, func(dbtest.Message) dbtest.Verdict {
			assert.NoError(t, f.server.Restart(how))
			return dbtest.Pass
		})
	})
}

// onReadOnly is a Reporter that reacts when a push is turned away by a standby.
type onReadOnly func()

func (onReadOnly) Status(string)          {}
func (onReadOnly) Countdown(retry.Notice) {}
func (onReadOnly) Output(string)          {}
func (onReadOnly) Warn(advice.Text)       {}

func (react onReadOnly) Retry(notice retry.Notice) {
	if strings.Contains(notice.Reason, "25006") {
		react()
	}
}

// The server comes back as a real standby, and is promoted only once the push has met it so.
func TestFailover(t *testing.T) {
	t.Parallel()
	kind{percent: 3, server: durable(t)}.each(t, func(t *testing.T, f fault) {
		struck := f.at(t, func(dbtest.Message) dbtest.Verdict {
			assert.NoError(t, f.server.Restart(dbtest.Restart{Standby: true}))
			return dbtest.Pass
		})
		promote := func() { f.ask(t, "SELECT pg_promote() WHERE pg_is_in_recovery()") }
		outcome, err := f.push(t.Context(), persistent, onReadOnly(promote))
		struck()
		promote()
		require.NoError(t, err)
		f.judge(t, outcome, err)
	})
}
