package history_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func inserts(from, to int) (scripts []string) {
	for n := from; n <= to; n++ {
		scripts = append(scripts, fmt.Sprintf("INSERT INTO t VALUES (%d)", n))
	}
	return scripts
}

func TestScriptsShareACallAndCommitOneByOne(t *testing.T) {
	calls := func(count int) int {
		f := overSocket(t)
		db := &observed{Session: f.Open(t)}
		result, err := f.deploy(folder(append([]string{table}, inserts(2, count)...)...)).Apply(t.Context(), db)
		require.NoError(t, err)
		assert.Len(t, result.Migrations, count)
		assert.Len(t, result.Ran.Statements, count)
		assert.Equal(t, fmt.Sprint(count-1), f.value("SELECT count(DISTINCT xmin::text) FROM t"))
		return len(db.calls)
	}
	assert.Equal(t, calls(3), calls(200))
}

func TestAFailureWithinAChainIsThatOfItsScript(t *testing.T) {
	for want, script := range map[string]string{
		"m4 failed at line 2":     "SELECT 1;\nSELECT 1 / 0",
		"m4 failed at its commit": "CREATE TABLE u (n int UNIQUE DEFERRABLE INITIALLY DEFERRED); INSERT INTO u VALUES (1), (1)",
	} {
		f := overSocket(t)
		result, err := f.apply(slices.Concat([]string{table}, inserts(2, 3), []string{script}, inserts(5, 6))...)
		requireCode(t, err, "P3018", want, "changed nothing")
		assert.Equal(t, []string{"m1", "m2", "m3"}, result.Migrations)
		assert.Equal(t, "m1:1 m2:1 m3:1 m4:failed", f.rows())
	}
}

func TestAChainStopsWhereTheHistoryHasChanged(t *testing.T) {
	f := overSocket(t)
	f.mustApply(table)
	// The trigger stands for another deploy, which records m3 before the chain comes to it.
	f.Query(t, `CREATE FUNCTION other() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('other', '', 'm3', now()); RETURN NULL; END $$;
		CREATE TRIGGER other AFTER INSERT ON t FOR EACH ROW WHEN (NEW.n = 2) EXECUTE FUNCTION other()`)
	assert.Equal(t, []string{"m2", "m4"}, f.mustApply(append([]string{table}, inserts(2, 4)...)...).Migrations)
	assert.Equal(t, "2 4", f.value("SELECT string_agg(n::text, ' ' ORDER BY n) FROM t"))
}

func TestAChainThatIsCutAtAnyMessageAppliesEachScriptOnce(t *testing.T) {
	f := overSocket(t)
	tap := dbtest.NewTap(t, f.URL)
	for _, fromClient := range []bool{true, false} {
		for stop, cut := int64(1), true; cut; stop += 5 {
			f.Query(t, "DROP TABLE IF EXISTS t, _prisma_migrations")
			f.mustApply(table)
			db, seen := pushtest.OpenPostgres(t, tap.URL), new(atomic.Int64)
			tap.Judge(func(message dbtest.Message) dbtest.Verdict {
				if message.FromClient == fromClient && seen.Add(1) == stop {
					return dbtest.CutAfter
				}
				return dbtest.Pass
			})
			deploy := f.deploy(folder(append([]string{table}, inserts(2, 4)...)...))
			result, err := deploy.Apply(t.Context(), db)
			if cut = seen.Load() >= stop; err != nil {
				require.Equal(t, failure.Transient, failure.From(err).Kind, err)
				again := f.Open(t)
				result, err = deploy.Apply(t.Context(), again)
				again.Close(t.Context())
			}
			tap.Judge(func(dbtest.Message) dbtest.Verdict { return dbtest.Pass })
			require.NoError(t, err)
			require.Equal(t, []string{"m2", "m3", "m4"}, result.Migrations, stop)
			require.Equal(t, "2 3 4", f.value("SELECT string_agg(n::text, ' ' ORDER BY n) FROM t"), stop)
			db.Close(t.Context())
		}
	}
}
