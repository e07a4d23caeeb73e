package faults_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

const racers = 8

// race starts the rest of the pushes when the first has reached the fault's message.
func race(t *testing.T, f fault) {
	var running sync.WaitGroup
	var outcomes [racers]migrate.Outcome
	var errs [racers]error
	run := func(i int) { outcomes[i], errs[i] = f.push(t.Context(), once, nil) }
	struck := f.at(t, func(dbtest.Message) dbtest.Verdict {
		for i := 1; i < racers; i++ {
			running.Go(func() { run(i) })
		}
		return dbtest.Pass
	})
	run(0)
	struck()
	running.Wait()

	ran := map[string]int{}
	for i, outcome := range outcomes {
		require.NoError(t, errs[i])
		for _, statement := range outcome.Statements {
			ran[statement]++
			require.Equal(t, 1, ran[statement], "run twice: %s", statement)
		}
	}
	require.NotEmpty(t, ran)
	f.judge(t, migrate.Outcome{}, nil)
}

func TestRace(t *testing.T) {
	t.Parallel()
	kind{percent: 2}.each(t, race)
}

func TestRaceThroughPgBouncer(t *testing.T) {
	t.Parallel()
	kind{percent: 1, pooled: true}.each(t, race)
}
