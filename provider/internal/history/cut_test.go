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
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

const lone = "CREATE INDEX CONCURRENTLY ON t (n)"

var cutScripts = []string{
	table + "INSERT INTO t VALUES (1)",
	"BEGIN; INSERT INTO t VALUES (2); COMMIT",
	"BEGIN; INSERT INTO t VALUES (3); COMMIT; " + lone + "; INSERT INTO t VALUES (4)",
}

const indexes = "SELECT count(*) FROM pg_indexes WHERE tablename = 't'"

// fuse cuts the connection at one of the calls of a deploy.
type fuse struct {
	left int
	// delivered lets the server have the call, so that only the answer is lost.
	delivered bool
	// call is the first statement of the call that was cut.
	call string
}

func (f *fuse) judge(message dbtest.Message) dbtest.Verdict {
	if message.FromClient && message.Opens && message.Type != 'X' {
		f.left--
		if f.left == 0 {
			f.call = strings.Trim(message.Body, "\x00")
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

// cut is how a deploy of cutScripts ended, after one lost call and at most one retry.
type cut struct {
	call   string
	result history.Result
	err    error
	ask    func(query string) string
}

// cutAtEveryCall deploys once for each call that a deploy makes, and each way to lose it.
func (f *fixture) cutAtEveryCall(historyTable string, deploy func() *history.Deploy, check func(cut)) {
	t := f.t
	tap := dbtest.NewTap(t, f.URL)
	params, problems := connection.Resolve(tap.URL+"?sslmode=disable", connection.Fields{})
	require.Empty(t, problems)
	database, err := socket.New(params, nil, nil)
	require.NoError(t, err)
	attempt := func(d *history.Deploy) (history.Result, error) {
		db, err := database.Connect(t.Context())
		if err != nil {
			return history.Result{}, err
		}
		defer db.Close(t.Context())
		return d.Apply(t.Context(), db)
	}
	admin, cuts := f.Open(t), 0
	ask := func(query string) string {
		value, err := session.SelectValue(t.Context(), admin, query)
		require.NoError(t, err)
		return value
	}
	for _, delivered := range []bool{false, true} {
		for point := 1; ; point++ {
			wire, d := &fuse{left: point, delivered: delivered}, deploy()
			tap.Judge(wire.judge)
			result, err := attempt(d)
			if err != nil && failure.From(err).Kind == failure.Transient {
				result, err = attempt(d)
			}
			tap.Judge(nil)
			t.Logf("cut %d at %.40q, delivered %v", point, wire.call, delivered)
			check(cut{wire.call, result, err, ask})
			require.NoError(t, admin.Exec(t.Context(), "DROP TABLE t, "+historyTable))
			if wire.left > 0 {
				break
			}
			cuts++
		}
	}
	assert.Greater(t, cuts, 40)
}

func TestCutAtEveryCall(t *testing.T) {
	t.Parallel()
	f := overSocket(t)
	f.cutAtEveryCall("_prisma_migrations", func() *history.Deploy { return f.deploy(folder(cutScripts...)) }, func(c cut) {
		if c.call == lone {
			requireCode(t, c.err, "P3018", "blindly", lone, "dbmigrate resolve")
			_, err := f.apply(cutScripts...)
			requireCode(t, err, "P3009", "may have finished")
			require.NotContains(t, err.Error(), `"version"`)
			require.Equal(t, "123", c.ask(rowsInOrder))
			return
		}
		require.NoError(t, c.err)
		require.Equal(t, []string{"m1", "m2", "m3"}, c.result.Migrations)
		require.Equal(t, "1234 1 3 3",
			c.ask("SELECT concat_ws(' ', ("+rowsInOrder+"), ("+indexes+"), count(finished_at), count(*)) FROM _prisma_migrations"))
	})
}

func TestDataAPILosesAnAnswer(t *testing.T) {
	t.Parallel()
	f := overDataAPI(t)
	answerLost := dataapitest.Fault{Status: http.StatusInternalServerError, Code: "InternalServerErrorException", After: true}
	for _, c := range []struct {
		action, sql string
		nth         int64
		fault       dataapitest.Fault
		unknown     bool
	}{
		{action: "CommitTransaction", nth: 2, fault: answerLost},
		{action: "CommitTransaction", nth: 5, fault: answerLost},
		{action: "Execute", sql: "*/ " + lone, nth: 1, fault: *dataapitest.Resuming},
		{action: "Execute", sql: "*/ " + lone, nth: 1, fault: answerLost, unknown: true},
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
