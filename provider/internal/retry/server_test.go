package retry

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// gauge counts what is open, in all and at most.
type gauge struct {
	sync.Mutex
	now, peak, total int
}

func (g *gauge) open() (done func()) {
	g.Lock()
	defer g.Unlock()
	g.now++
	g.total++
	g.peak = max(g.peak, g.now)
	return func() {
		g.Lock()
		defer g.Unlock()
		g.now--
	}
}

// sleeper is a server in the virtual time of a synctest bubble.
type sleeper struct {
	mode             string
	wakes            time.Time
	latency, work    time.Duration
	shared           *Server
	probes, sessions gauge
}

func newSleeper(mode string, sleep time.Duration) *sleeper {
	return &sleeper{mode: mode, wakes: time.Now().Add(sleep), shared: NewServer("db:5432")}
}

type fakeSession struct {
	session.Session
	done func()
}

func (s fakeSession) Close(context.Context) { s.done() }

func (s *sleeper) reach(ctx context.Context) bool {
	if left := time.Until(s.wakes); left > 0 {
		switch s.mode {
		case "refuses":
			return false
		case "holds":
			SystemClock{}.Sleep(ctx, left)
		case "drops":
			<-ctx.Done()
		}
	}
	SystemClock{}.Sleep(ctx, s.latency)
	return ctx.Err() == nil
}

func (s *sleeper) loop() Loop {
	loop, _ := newLoop()
	loop.Clock, loop.Server = nil, s.shared
	loop.Probe = func(ctx context.Context) bool {
		defer s.probes.open()()
		return s.reach(ctx)
	}
	return loop
}

func (s *sleeper) migrate(ctx context.Context, attempt *Attempt) error {
	db, err := attempt.Connect(ctx, func(ctx context.Context) (session.Session, error) {
		if !s.reach(ctx) {
			return nil, failure.Unreachable("db:5432", s.mode)
		}
		return fakeSession{done: s.sessions.open()}, nil
	})
	if err == nil {
		time.Sleep(s.work)
		db.Close(ctx)
	}
	return err
}

var modes = []string{"refuses", "holds", "drops"}

func TestEveryWakeIsNoticedAtOnce(t *testing.T) {
	for _, mode := range modes {
		for _, seconds := range []float64{1, 3.01, 15, 29.99, 30, 33.01, 90} {
			t.Run(fmt.Sprint(mode, seconds), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					server := newSleeper(mode, time.Duration(seconds*float64(time.Second)))
					_, err := server.loop().Run(t.Context(), server.migrate)
					require.NoError(t, err)
					assert.LessOrEqual(t, time.Since(server.wakes), probeEvery)
					synctest.Wait()
					assert.LessOrEqual(t, float64(server.probes.total), 1+9*seconds)
					assert.LessOrEqual(t, server.probes.peak, 4)
					assert.Zero(t, server.probes.now+server.sessions.now, "left open")
				})
			})
		}
	}
}

func TestAFarServerIsNoticedToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newSleeper("refuses", 50*time.Second)
		server.latency = time.Second
		_, err := server.loop().Run(t.Context(), server.migrate)
		require.NoError(t, err)
		assert.Less(t, time.Since(server.wakes), 3*time.Second)
	})
}

func TestProbesThatMisleadDoNotBurnTheAttempts(t *testing.T) {
	for name, period := range map[string]int32{"always answers": 1, "flaps": 2, "flaps slowly": 12} {
		synctest.Test(t, func(t *testing.T) {
			loop, _ := newLoop()
			var probes atomic.Int32
			loop.Clock, loop.Probe = nil, func(context.Context) bool { return probes.Add(1)%period == 0 }
			start := time.Now()
			tally, _ := loop.Run(t.Context(), always(failure.Unreachable("db:5432", "cut")))
			assert.Equal(t, 6, tally.Count, name)
			assert.Equal(t, 93*time.Second, tally.LastAt.Sub(start), name)
		})
	}
}

func TestAnOverloadedServerIsNotProbed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newSleeper("refuses", 0)
		_, err := server.loop().Run(t.Context(), always(busy()))
		require.Error(t, err)
		assert.Zero(t, server.probes.total)
	})
}

func (s *sleeper) tenants(t *testing.T, count int) (failed int32) {
	var group sync.WaitGroup
	for range count {
		group.Go(func() {
			if _, err := s.loop().Run(t.Context(), s.migrate); err != nil {
				atomic.AddInt32(&failed, 1)
			}
		})
	}
	group.Wait()
	synctest.Wait()
	return failed
}

func TestTenantsShareProbesAndTakeTurns(t *testing.T) {
	for _, mode := range modes {
		synctest.Test(t, func(t *testing.T) {
			server := newSleeper(mode, 40*time.Second)
			server.work = 20 * time.Second // The queue outlasts the budget.
			assert.Zero(t, server.tenants(t, 200), mode)
			assert.Less(t, server.probes.total, 400, mode)
			assert.LessOrEqual(t, server.sessions.peak, 2*maxSlots, mode)
		})
	}
}

func TestTenantsOfADeadServerStopAtTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		assert.EqualValues(t, 200, newSleeper("drops", time.Hour).tenants(t, 200))
		assert.InDelta(t, 300, time.Since(start).Seconds(), 5)
	})
}
