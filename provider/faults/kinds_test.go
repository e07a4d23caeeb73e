package faults_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
)

// kind is a way to disturb a run.
type kind struct {
	name   string
	strike func(*testing.T, *fault)
}

var cut = kind{"cut", func(t *testing.T, f *fault) {
	delivered := f.pinned || f.dice.IntN(4) > 0
	f.at(func(message dbtest.Message) dbtest.Verdict {
		// Losing the end of a call is like losing its middle. Delivering it leaves the server at work.
		if message.Closes() && delivered {
			return dbtest.CutAfter
		}
		return dbtest.CutBefore
	})
	f.disturbed(t)
}}

var lostAnswer = kind{"lost_answer", cut.strike}

// The session that is ended may be the idle one that holds the lock, which no message would cut.
var terminate = kind{"terminate", func(t *testing.T, f *fault) {
	choice := f.dice.IntN(6)
	f.meanwhile(func() {
		if sessions, err := f.try(f.database.sessions); assert.NoError(t, err) && len(sessions) > 0 {
			// It may have ended by itself since.
			_, _ = f.try(fmt.Sprintf(f.database.terminate, sessions[choice%len(sessions)][0]))
		}
	})
	f.disturbed(t)
}}

var expire = kind{"expire", func(t *testing.T, f *fault) {
	f.meanwhile(f.sever)
	f.disturbed(t)
}}

var loseTunnel = kind{"lose_tunnel", expire.strike}

// Ctrl-C reaches a run as the end of its context.
var interrupt = kind{"interrupt", func(t *testing.T, f *fault) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.meanwhile(cancel)
	outcome, err := f.run(ctx, f.steps[f.step], persistent, nil)
	f.judge(t, outcome, err)
}}

// overdue is a context whose deadline comes when it is cancelled. It has no values, so that its children ask it for their error.
type overdue struct{ context.Context }

func (overdue) Value(any) any { return nil }

func (o overdue) Err() error {
	if o.Context.Err() != nil {
		return context.DeadlineExceeded
	}
	return nil
}

var timeOut = kind{"time_out", func(t *testing.T, f *fault) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.meanwhile(cancel)
	outcome, err := f.run(overdue{ctx}, f.steps[f.step], persistent, nil)
	f.judge(t, outcome, err)
}}

// race starts more of the same run when the first has reached the fault's message.
var race = kind{"race", func(t *testing.T, f *fault) {
	var running sync.WaitGroup
	racers := 2 + f.dice.IntN(7)
	outcomes, errs := make([]migrate.Outcome, racers), make([]error, racers)
	run := func(i int) { outcomes[i], errs[i] = f.run(t.Context(), f.steps[f.step], once, nil) }
	f.meanwhile(func() {
		for i := 1; i < racers; i++ {
			running.Go(func() { run(i) })
		}
	})
	run(0)
	f.tap.Judge(nil)
	running.Wait()
	ranBy := map[string]int{}
	for i, outcome := range outcomes {
		assert.NoError(t, errs[i])
		for _, statement := range outcome.Statements {
			assert.Contains(t, []int{0, i + 1}, ranBy[statement], "run twice: %s", statement)
			ranBy[statement] = i + 1
		}
	}
	f.judge(t, migrate.Outcome{}, nil)
}}

var sentTwice = kind{"sent_twice", race.strike}

var restart = kind{"restart", func(t *testing.T, f *fault) {
	how := dbtest.Restart{Crash: f.dice.IntN(2) == 0}
	f.meanwhile(func() { assert.NoError(t, f.postgres.Restart(how)) })
	f.disturbed(t)
}}

// The server comes back as a real standby, and is promoted only once the run has met it so.
var failover = kind{"failover", func(t *testing.T, f *fault) {
	f.meanwhile(func() { assert.NoError(t, f.postgres.Restart(dbtest.Restart{Standby: true})) })
	promote := func() { f.ask(t, "SELECT pg_promote() WHERE pg_is_in_recovery()") }
	outcome, err := f.run(t.Context(), f.steps[f.step], persistent, onReadOnly(promote))
	promote()
	assert.NoError(t, err)
	f.judge(t, outcome, err)
}}

// onReadOnly is a Reporter that reacts when a run is turned away by a standby.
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

var kill = kind{"kill", func(t *testing.T, f *fault) {
	given, schema := f.steps[f.step].Settings, filepath.Join(t.TempDir(), "schema.prisma")
	require.NoError(t, os.WriteFile(schema, []byte(given.SchemaText), 0o600))
	args := []string{"push", "--schema", schema}
	for flag, entries := range map[string]map[string]string{"--renames": given.Renames, "--backfill": given.Backfill} {
		for key, value := range entries {
			args = append(args, flag, key+"="+value)
		}
	}
	for _, name := range given.AcceptDataLossFor {
		args = append(args, "--accept-data-loss-for", name)
	}
	if given.Phase != "" {
		args = append(args, "--phase", given.Phase)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd := exec.CommandContext(ctx, built.CLI(t), args...)
	cmd.Env = []string{"DATABASE_URL=" + f.way.DatabaseURL}
	dead := make(chan struct{})
	f.meanwhile(func() {
		cancel()
		<-dead
	})
	output, err := cmd.CombinedOutput()
	close(dead)
	now := f.settled(t)
	if f.struck {
		require.ErrorContains(t, err, "killed", "%s", output)
	}
	f.converge(t, now, err)
}}
