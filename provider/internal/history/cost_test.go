package history_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// observed is a session that counts the statements sent and the rows read.
type observed struct {
	session.Session
	work   int
	calls  [][]string
	before func(sql string)
}

func (o *observed) Exec(ctx context.Context, statements ...string) error {
	o.calls = append(o.calls, slices.Clone(statements))
	if o.work += len(statements); o.before != nil && len(statements) > 0 {
		o.before(statements[len(statements)-1])
	}
	return o.Session.Exec(ctx, statements...)
}

func (o *observed) Query(ctx context.Context, queries ...string) ([]session.Rows, error) {
	results, err := o.Session.Query(ctx, queries...)
	for _, rows := range results {
		o.work += 1 + len(rows)
	}
	return results, err
}

func TestWorkGrowsInStepWithTheMigrations(t *testing.T) {
	// Each makes a setting, and the second of each pair takes more than one transaction.
	pairs := map[string][]string{
		"PostgreSQL": {"SET ROLE NONE; SET app.step = '%d'; RESET ROLE", "SELECT %d; COMMIT; SELECT 2"},
		"MySQL":      {"SET @step = %d", "DROP TABLE IF EXISTS t%d"},
		"SQLite":     {"PRAGMA foreign_keys=OFF; SELECT %d; PRAGMA foreign_keys=ON", "SELECT %d; COMMIT; SELECT 2"},
	}
	onEach(t, func(t *testing.T, f *fixture, deploy func(...string) *history.Deploy) {
		work := func(count int) int {
			scripts := make([]string, count)
			for i := range scripts {
				scripts[i] = fmt.Sprintf(pairs[filepath.Base(t.Name())][i%2], i)
			}
			db := &observed{Session: f.Open(t)}
			result, err := deploy(scripts...).Apply(t.Context(), db)
			require.NoError(t, err)
			require.Len(t, result.Migrations, count)
			f.Query(t, "DROP TABLE _prisma_migrations")
			return db.work
		}
		assert.Less(t, work(100), 11*work(10))
	})
}

func TestWhatAnotherToolRecordsBetweenTwoScriptsIsSeen(t *testing.T) {
	onEach(t, func(t *testing.T, f *fixture, deploy func(...string) *history.Deploy) {
		db := &afterCommit{Session: f.Open(t), nth: 2, do: func() {
			f.Query(t, "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) "+
				"VALUES ('x', '', 'm2', CURRENT_TIMESTAMP)")
		}}
		// A script that sets something ends its call, so the other tool gets its turn on PostgreSQL too.
		first := "SELECT 1" + sqltext.If(f.Provider == psl.PostgreSQL, "; SET application_name = 'first'")
		result, err := deploy(first, "SELECT nope", "SELECT 3").Apply(t.Context(), db)
		require.NoError(t, err)
		assert.Equal(t, []string{"m1", "m3"}, result.Migrations)
	})
}

type afterCommit struct {
	session.Session
	nth int
	do  func()
}

func (a *afterCommit) Commit(ctx context.Context) error {
	err := a.Session.Commit(ctx)
	if a.nth--; a.nth == 0 {
		a.do()
	}
	return err
}

func TestALongScriptKeepsItsPlaces(t *testing.T) {
	f, rows := overSocket(t), strings.Repeat("INSERT INTO t VALUES (1);\n", 5000)
	_, err := f.apply(table + rows + "DO $$ BEGIN COMMIT; END $$;\n" + rows + "COMMIT;\n" + rows + "SELECT nope")
	requireCode(t, err, "P3018", "failed at line 15004", "before line 10004 were committed")
	assert.Equal(t, "10000", f.value("SELECT count(*) FROM t"))
}

// discarding is a session that sends only the deploy's own statements, and weighs the heap in place of the script's.
type discarding struct {
	session.Session
	heaviest, largestCall int
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func (d *discarding) Exec(ctx context.Context, statements ...string) error {
	own := slices.DeleteFunc(slices.Clone(statements), func(sql string) bool { return strings.Contains(sql, "bulk") })
	if len(own) < len(statements) {
		d.heaviest, d.largestCall = max(d.heaviest, liveHeap()), max(d.largestCall, len(statements))
	}
	return d.Session.Exec(ctx, own...)
}

func (d *discarding) Traits() session.Traits {
	return session.Traits{CopyFrom: func(ctx context.Context, statement string, _ io.Reader) error { return d.Exec(ctx, statement) }}
}

func TestAScriptIsHeldOnlyOnce(t *testing.T) {
	const size = 4 << 20
	repeated := func(piece string) string { return strings.Repeat(piece, size/len(piece)) }
	onEach(t, func(t *testing.T, f *fixture, _ func(...string) *history.Deploy) {
		scripts := []string{repeated("DELETE FROM bulk;\r\n"), "INSERT INTO bulk VALUES " + repeated("(1),") + "(2)"}
		if _, is := f.Dialect.(postgres.Dialect); is {
			scripts = append(scripts, "COPY bulk FROM stdin;\n"+repeated("1\n")+"\\.\n")
		}
		for i, script := range scripts {
			dir, db := t.TempDir(), &discarding{Session: f.Open(t)}
			writeScript(t, dir, fmt.Sprint(i), script)
			var before, after runtime.MemStats
			idle := liveHeap()
			runtime.ReadMemStats(&before)
			read, err := formats.Read(dir, "")
			require.NoError(t, err)
			deploy, err := formats.NewDeploy(f.Dialect.(history.Dialect), read, history.Options{}, formats.Settings{})
			require.NoError(t, err)
			result, err := deploy.Apply(t.Context(), db)
			require.NoError(t, err)
			runtime.ReadMemStats(&after)
			require.Greater(t, len(result.Statements[0]), size-100)
			assert.Less(t, max(db.heaviest, liveHeap())-idle, size*3/2, "script %d", i)
			assert.Less(t, db.largestCall, 5000)
			if i > 0 {
				assert.Less(t, int(after.TotalAlloc-before.TotalAlloc), size*3/2, "script %d", i)
			}
			runtime.KeepAlive(result)
		}
		runtime.KeepAlive(scripts)
	})
}

func writeScript(t *testing.T, dir, name, script string) (path string) {
	require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o750))
	path = filepath.Join(dir, name, "migration.sql")
	require.NoError(t, os.WriteFile(path, []byte(script), 0o600))
	return path
}

func TestAFolderPastTheLimitIsRefusedUnread(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Truncate(writeScript(t, dir, "1", ""), formats.MaxSize))
	writeScript(t, dir, "2", ";")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := formats.Read(dir, "")
	runtime.ReadMemStats(&after)
	require.ErrorContains(t, err, "limit of 256 MiB")
	assert.Less(t, int(after.TotalAlloc-before.TotalAlloc), 1<<20)
}
