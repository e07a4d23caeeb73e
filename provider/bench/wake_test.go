package bench

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

// sleep ends between the first two attempts of a backoff that starts at 3 s.
const sleep = 2500 * time.Millisecond

// sleeper puts a database to sleep, and returns a push to it and the way to wake it.
type sleeper func(database string) (push func() error, wake func())

func BenchmarkWake(b *testing.B) {
	server, schema := durable(b), generated(b, 2)
	heading("Seconds from the wake to done", "While asleep, the server", "dbmigrate", "Its slowest run", "Backoff around Prisma")
	report := func(name string, mine sleeper, theirs string) {
		times := afterWake(b, server, mine, 5)
		row("%s | %.2f | %.2f | %s", name, times.median(), slices.Max(times), theirs)
	}
	names := map[dbtest.Mode]string{
		dbtest.Refuse: "refuses connections", dbtest.Hold: "holds them",
		dbtest.Starting: "answers 57P03", dbtest.Cut: "takes logins and cuts every push",
	}
	for _, mode := range dbtest.Modes {
		plain := afterWake(b, server, behindProxy(b, mode, prisma(b, schema), 3*time.Second, 6*time.Second, 12*time.Second), 1)
		report(names[mode], behindProxy(b, mode, ours(schema)), fmt.Sprintf("%.1f", plain.median()))
	}
	report("drops packets", behindDialer(b, dbtest.DropPackets, schema), "not measured")
	report("has no name yet", behindDialer(b, dbtest.FailDNS, schema), "not measured")
}

// afterWake overlaps the runs' sleeps, but wakes one at a time. Each sleep is a little longer than
// the last, so that the wakes fall at different points between two probes.
func afterWake(b *testing.B, server *dbtest.Server, asleep sleeper, runs int) samples {
	times, failures := make(samples, runs), make([]error, runs)
	var databases []string
	for range runs {
		databases = append(databases, server.NewDatabase(b))
	}
	var group sync.WaitGroup
	for i, database := range databases {
		push, wake := asleep(database)
		length := sleep + time.Duration(i)*25*time.Millisecond
		woke := time.Now().Add(length)
		time.AfterFunc(length, wake)
		group.Go(func() {
			failures[i] = push()
			times[i] = time.Since(woke).Seconds()
		})
		time.Sleep(400 * time.Millisecond)
	}
	group.Wait()
	require.NoError(b, errors.Join(failures...))
	require.Positive(b, slices.Min(times), "a push ended before the wake")
	return times
}

// behindProxy runs a program, and again after each of the delays for as long as it fails.
func behindProxy(b *testing.B, mode dbtest.Mode, push program, delays ...time.Duration) sleeper {
	return func(database string) (func() error, func()) {
		proxy := dbtest.NewProxy(b, database)
		proxy.Sleep(mode)
		return func() error {
			_, err := push.try(proxy.URL)
			for i := 0; err != nil && i < len(delays); i++ {
				time.Sleep(delays[i])
				_, err = push.try(proxy.URL)
			}
			return err
		}, proxy.Wake
	}
}

// behindDialer pushes from this process, as a command cannot be given a dialer.
func behindDialer(b *testing.B, newDialer func() *dbtest.Dialer, schema string) sleeper {
	return func(database string) (func() error, func()) {
		// An address of its own keeps each run from sharing the probes of the others.
		dialer, settings := newDialer(), settings.Settings{SchemaPath: schema, DatabaseURL: dbtest.NewProxy(b, database).URL}
		source, err := source.Load(settings)
		require.NoError(b, err)
		migration, err := migrate.New(settings, source, migrate.Options{Dial: dialer.DialContext})
		require.NoError(b, err)
		return func() error {
			_, err := migration.Apply(b.Context())
			return err
		}, dialer.Wake
	}
}
