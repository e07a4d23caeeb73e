package dataapi_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

const (
	callLimit = 300 * time.Millisecond
	sleepers  = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
)

// bothWays runs a test where calls on a busy transaction are refused, and where they queue.
func bothWays(t *testing.T, options dataapitest.Options, test func(*testing.T, fixture)) {
	t.Parallel()
	for name, queue := range map[string]bool{"refused": false, "queued": true} {
		options := options
		options.Queue = queue
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newFixture(t, options))
		})
	}
}

func TestStatementOutlivesItsCallAndTheIdleLimit(t *testing.T) {
	bothWays(t, dataapitest.Options{CallLimit: callLimit, IdleLimit: 3 * time.Second}, func(t *testing.T, f fixture) {
		const slow = "CREATE TABLE t AS SELECT 1 AS a FROM pg_sleep(4)"
		db := f.begin(t)
		require.NoError(t, db.Exec(t.Context(), slow))
		results, err := db.Query(t.Context(), "SELECT count(*)::text FROM t, pg_sleep(0.5)")
		require.NoError(t, err)
		assert.Equal(t, session.Rows{{"1"}}, results[0])
		require.NoError(t, db.Commit(t.Context()))
		assert.Equal(t, [][]string{{"1"}}, f.Query(t, "TABLE t"))
		assert.Equal(t, 1, f.api.Sent(slow))
	})
}

func TestLateFailureIsExplainedByTheNextAttempt(t *testing.T) {
	bothWays(t, dataapitest.Options{CallLimit: callLimit}, func(t *testing.T, f fixture) {
		for _, want := range []string{"transient: A statement outlived", "permanent: division by zero (SQLSTATE 22012)"} {
			db := f.begin(t)
			assert.ErrorContains(t, db.Exec(t.Context(), "CREATE TABLE t AS SELECT 1 / (count(*) - 1) FROM pg_sleep(0.6)"), want)
			db.Close(t.Context())
			assert.Zero(t, f.api.Open())
		}
	})
}

func TestTimedOutStatementCountsOnlyIfItRan(t *testing.T) {
	t.Parallel()
	const create = "CREATE TABLE t ()"
	for _, ran := range []bool{true, false} {
		f := newFixture(t, dataapitest.Options{})
		f.api.Intercept(func(call dataapitest.Call) *dataapitest.Fault {
			if call.SQL != create {
				return nil
			}
			return &dataapitest.Fault{Status: 400, Code: "StatementTimeoutException", After: ran}
		})
		if err := f.begin(t).Exec(t.Context(), create); ran {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, "transient: P1002")
		}
		assert.Equal(t, 1, f.api.Sent(create))
	}
}

func TestExpiredTransactionIsTransient(t *testing.T) {
	t.Parallel()
	f := newFixture(t, dataapitest.Options{IdleLimit: time.Second})
	db := f.begin(t)
	require.Eventually(t, func() bool { return f.api.Open() == 0 }, time.Minute, 50*time.Millisecond)
	assert.Equal(t, failure.Transient, failure.From(db.Commit(t.Context())).Kind)
}

func TestCancellingLeavesNothingOnTheServer(t *testing.T) {
	bothWays(t, dataapitest.Options{}, func(t *testing.T, f fixture) {
		for _, db := range []session.Session{f.begin(t), f.Open(t)} {
			ctx, cancel := context.WithCancel(t.Context())
			done := make(chan error)
			go func() { done <- db.Exec(ctx, "CREATE TABLE t AS SELECT 1 FROM pg_sleep(600)") }()
			sleeping := func(count string) func() bool { return func() bool { return f.Query(t, sleepers)[0][0] == count } }
			require.Eventually(t, sleeping("1"), time.Minute, 50*time.Millisecond)
			cancel()
			require.Error(t, <-done)
			db.Close(ctx)
			assert.Zero(t, f.api.Open())
			require.Eventually(t, sleeping("0"), time.Minute, 50*time.Millisecond)
		}
	})
}

func TestThrottledRollbackStillEndsTheTransaction(t *testing.T) {
	f := newFixture(t, dataapitest.Options{})
	db := f.begin(t)
	f.api.Intercept(func(dataapitest.Call) *dataapitest.Fault {
		f.api.Wake()
		return &dataapitest.Fault{Status: 400, Code: "ThrottlingException"}
	})
	require.NoError(t, db.Rollback(t.Context()))
	assert.Zero(t, f.api.Open())
}
