package faults_test

import (
	"fmt"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func cut(t *testing.T, f fault) {
	f.disturb(t, func(message dbtest.Message) dbtest.Verdict {
		// Losing the end of a call is like losing its middle. Delivering it leaves the server at work.
		if message.Closes() {
			return dbtest.CutAfter
		}
		return dbtest.CutBefore
	})
}

func TestCut(t *testing.T) {
	t.Parallel()
	kind{percent: 50, atCommits: true}.each(t, cut)
}

func TestCutBeforePgBouncer(t *testing.T) {
	t.Parallel()
	kind{percent: 10, pooled: true}.each(t, cut)
}

// The session that is ended may be the idle one that holds the lock, which no message would cut.
func TestTerminatedSession(t *testing.T) {
	t.Parallel()
	kind{percent: 10}.each(t, func(t *testing.T, f fault) {
		order := []string{"ASC", "DESC"}[f.dice.IntN(2)]
		f.disturb(t, func(dbtest.Message) dbtest.Verdict {
			f.ask(t, fmt.Sprintf("SELECT pg_terminate_backend((SELECT pid %s ORDER BY backend_start %s LIMIT 1))", others, order))
			return dbtest.Pass
		})
	})
}
