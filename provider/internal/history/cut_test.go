package history_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres/socket"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

const lone = "CREATE INDEX CONCURRENTLY ON t (n)"

var cutScripts = []string{
	table + "INSERT INTO t VALUES (1)",
	"BEGIN; INSERT INTO t VALUES (2); COMMIT",
	"BEGIN; INSERT INTO t VALUES (3); COMMIT; " + lone + "; INSERT INTO t VALUES (4)",
}

// fuse blows at one of the calls of a deploy.
type fuse struct {
	left int
	// delivered lets the server have the call, so that only the answer is lost.
	delivered bool
	atLone    bool
}

func (f *fuse) judge(message dbtest.Message) dbtest.Verdict {
	if message.FromClient && message.Opens && message.Type != 'X' {
		f.left--
		if f.left == 0 {
			f.atLone = strings.Contains(message.Body, lone) && !strings.Contains(message.Body, "_prisma_migrations")
		}
	}
	switch {
	case f.left == 0 && !f.delivered:
		f.left--
		return dbtest.CutBefore
	case f.left == 0 && message.Closes():
		f.left--
		return dbtest.CutAfter
	}
	return dbtest.Pass
}

// It deploys once for each call that a deploy makes, and each way to lose it.
func TestCutAtEveryCall(t *testing.T) {
	t.Parallel()
	f := overSocket(t)
	tap := dbtest.NewTap(t, f.URL)
	params, problems := connection.Resolve(tap.URL+"?sslmode=disable", connection.Fields{})
	require.Empty(t, problems)
	database, err := socket.New(params, nil, nil)
	require.NoError(t, err)
	admin, cuts := f.Open(t), 0
	ask := func(query string) string {
		results, err := admin.Query(t.Context(), query)
		require.NoError(t, err)
		return results[0][0][0]
	}
	for _, delivered := range []bool{false, true} {
		for point := 1; ; point++ {
			wire := &fuse{left: point, delivered: delivered}
			tap.Judge(wire.judge)
			d := f.deploy(folder(cutScripts...))
			attempt := func() (history.Result, error) {
				db, err := database.Connect(t.Context())
				if err != nil {
					return history.Result{}, err
				}
				defer db.Close(t.Context())
				return d.Apply(t.Context(), db)
			}
			result, err := attempt()
			if err != nil && failure.From(err).Kind == failure.Transient {
				result, err = attempt()
			}
			tap.Judge(nil)
			rows := "SELECT string_agg(n::text, '' ORDER BY n) FROM t"
			if wire.atLone {
				requireCode(t, err, "P3018", "blindly", lone, "dbmigrate resolve")
				_, err = f.apply(cutScripts...)
				requireCode(t, err, "P3009", "may have finished")
				require.Equal(t, "123", ask(rows))
			} else {
				require.NoError(t, err, "cut %d, delivered %v", point, delivered)
				require.Equal(t, []string{"m1", "m2", "m3"}, result.Migrations, "cut %d", point)
				require.Equal(t, "1234 1 3/3", ask("SELECT concat(("+rows+"), ' ', (SELECT count(*) FROM pg_indexes WHERE tablename = 't'), ' ', count(finished_at), '/', count(*)) FROM _prisma_migrations"))
			}
			require.NoError(t, admin.Exec(t.Context(), "DROP TABLE t, _prisma_migrations"))
			if wire.left > 0 {
				break
			}
			cuts++
		}
	}
	assert.Greater(t, cuts, 40)
	t.Log(cuts, "cuts")
}

func TestDataAPILosesAnAnswer(t *testing.T) {
	t.Parallel()
	f := overDataAPI(t)
	for _, c := range []struct {
		action, sql string
		nth         int64
		fault       dataapitest.Fault
		unknown     bool
	}{
		{action: "CommitTransaction", nth: 2, fault: dataapitest.Fault{Status: http.StatusInternalServerError, Code: "InternalServerErrorException", After: true}},
		{action: "CommitTransaction", nth: 5, fault: dataapitest.Fault{Status: http.StatusInternalServerError, Code: "InternalServerErrorException", After: true}},
		{action: "Execute", sql: "*/ " + lone, nth: 1, fault: *dataapitest.Resuming},
		{action: "Execute", sql: "*/ " + lone, nth: 1, fault: dataapitest.Fault{Status: http.StatusInternalServerError, Code: "InternalServerErrorException", After: true}, unknown: true},
	} {
		var seen atomic.Int64
		f.api.Intercept(func(call dataapitest.Call) *dataapitest.Fault {
			if call.Action == c.action && strings.HasSuffix(call.SQL, c.sql) && seen.Add(1) == c.nth {
				return &c.fault
			}
			return nil
		})
		d := f.deploy(folder(cutScripts...))
		_, err := d.Apply(t.Context(), f.Open(t))
		if c.unknown {
			requireCode(t, err, "P3018", "blindly")
			continue
		}
		require.ErrorContains(t, err, "transient")
		result, err := d.Apply(t.Context(), f.Open(t))
		require.NoError(t, err)
		assert.Equal(t, []string{"m1", "m2", "m3"}, result.Migrations)
		assert.Equal(t, "1234", f.value("SELECT string_agg(n::text, '' ORDER BY n) FROM t"))
		assert.Zero(t, f.api.Open())
		f.Query(t, "DROP TABLE t, _prisma_migrations")
	}
}
