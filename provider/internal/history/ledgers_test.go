package history_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// These tests hold the runner to history tables that are unlike Prisma's.

const noTransaction = "-- no transaction\n"

// versions is a format whose table has no room for notes. With oneRow it keeps only the latest version, which is marked dirty
// while a script of several steps runs. Otherwise it has a row for each finished script. It is its own ledger.
type versions struct {
	formats.Prisma
	oneRow   bool
	callback string
	folder   *history.Folder
}

func (v versions) Transactions(m history.Migration) history.TransactionRule {
	if strings.HasPrefix(m.Script, noTransaction) {
		return history.NoTransaction
	}
	return history.FewestTransactions
}

func (v versions) NewLedger(folder *history.Folder) history.Ledger {
	v.folder = folder
	return v
}

func (versions) Open(_ context.Context, _ session.Session, database history.Database) (history.Table, error) {
	return history.Table{
		Name:          catalog.Name{Namespace: database.Schema, Name: "versions"},
		Create:        []string{"CREATE TABLE versions (version varchar(9) PRIMARY KEY, dirty int)"},
		RevisionQuery: "SELECT max(version) FROM versions",
	}, nil
}

func (versions) ReadRecords(ctx context.Context, db session.Session) (records []history.Record, err error) {
	rows, err := session.Select[struct {
		Version string
		Dirty   bool
	}](ctx, db, "SELECT version, dirty FROM versions ORDER BY version")
	for _, row := range rows {
		record := history.Record{ID: row.Version, Name: row.Version, Outcome: history.Applied}
		if row.Dirty {
			record.Outcome = history.Unfinished
		}
		records = append(records, record)
	}
	return records, err
}

func (v versions) Compare(state history.State, _ string) (status history.Status) {
	for _, record := range state.Records {
		status.Revision = record.ID
		if record.Resumable {
			m := v.folder.Migrations[v.folder.Index(record.Name)]
			status.Pending = append(status.Pending, history.Pending{Migration: m, RecordID: m.Name, Revision: m.Name, Begun: &record})
		} else if record.Outcome == history.Unfinished {
			status.Failed = append(status.Failed, record)
		}
	}
	last := status.Revision
	for _, m := range v.folder.Migrations[v.folder.Index(last)+1:] {
		last, status.Pending = m.Name, append(status.Pending, history.Pending{Migration: m, RecordID: m.Name, Revision: m.Name})
	}
	if v.callback != "" {
		m := history.NewMigration("after", v.callback)
		status.Pending = append(status.Pending, history.Pending{Migration: m, RecordID: m.Name, Revision: last, Callback: true})
	}
	return status
}

func (versions) Prepare(history.State, []history.Migration) []string { return nil }

func (versions) Resolve(history.State, []history.Record, *history.Migration) []string { return nil }

func (v versions) Write(entry history.Entry) []string {
	insert := func(dirty int) string {
		return fmt.Sprintf("INSERT INTO versions VALUES ('%s', %d)", entry.RecordID, dirty)
	}
	switch finished := entry.Note.Stage == history.Finished; {
	case entry.Callback:
	case finished && v.oneRow:
		return []string{"DELETE FROM versions", insert(0)}
	case finished:
		return []string{insert(0)}
	case v.oneRow && !entry.Exists && entry.Note.Stage != history.FailedCleanly:
		return []string{"DELETE FROM versions", insert(1)}
	}
	return nil
}

func (f *fixture) deployAs(format history.Format, scripts ...string) *history.Deploy {
	d, err := history.New(f.Dialect.(history.Dialect), format, folder(scripts...), f.options)
	require.NoError(f.t, err)
	return d
}

func TestATableWithoutNotesIsCutAtEveryCall(t *testing.T) {
	for name, format := range map[string]versions{"a row for each version": {}, "one row": {oneRow: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, stops := overSocket(t), map[string]int{}
			deploy := func() *history.Deploy { return f.deployAs(format, cutScripts...) }
			f.cutAtEveryCall("versions", deploy, func(c cut) {
				if c.err == nil {
					require.Equal(t, []string{"m1", "m2", "m3"}, c.result.Migrations)
					require.Equal(t, "1234 1 m3 0",
						c.ask("SELECT concat_ws(' ', ("+rowsInOrder+"), ("+indexes+"), max(version), max(dirty)) FROM versions"))
					return
				}
				requireCode(t, c.err, "P3018", "blindly")
				require.Contains(t, []string{"12", "123"}, c.ask(rowsInOrder))
				stops[c.call]++
			})
			// Only these two calls can have an outcome that such a table does not show. Each is lost in two ways.
			assert.Equal(t, map[string]int{"COMMIT": 2, lone: 2}, stops)
		})
	}
}

func TestAFailureWithoutARecordNeedsNoResolve(t *testing.T) {
	onEach(t, func(t *testing.T, f *fixture, _ func(...string) *history.Deploy) {
		const failing = "INSERT INTO t VALUES (1); INSERT INTO absent VALUES (2)"
		requireCode(t, f.attempt(f.deployAs(versions{}, table, failing)), "P3018", "changed nothing", "and deploy again")
		assert.Equal(t, "0", f.value("SELECT count(*) FROM t"))

		requireCode(t, f.attempt(f.deployAs(versions{}, table, noTransaction+failing)), "P3018", "were committed", "no record of it")
		assert.Equal(t, "1", f.value("SELECT count(*) FROM t"))

		requireCode(t, f.attempt(f.deployAs(versions{oneRow: true}, table, noTransaction+failing)), "P3018", "--rolled-back")
		requireCode(t, f.attempt(f.deployAs(versions{oneRow: true}, table, "")), "P3009", "m2")
	})
}

func TestACallbackRunsOnceInEachDeploy(t *testing.T) {
	onEach(t, func(t *testing.T, f *fixture, _ func(...string) *history.Deploy) {
		// It names the history's table, so the history is read again after it.
		format := versions{callback: "INSERT INTO t SELECT count(*) FROM versions"}
		for _, scripts := range [][]string{{table}, {table}, {table, ""}} {
			require.NoError(t, f.attempt(f.deployAs(format, scripts...)))
		}
		assert.Equal(t, [][]string{{"1"}, {"1"}, {"2"}}, f.Query(t, "SELECT n FROM t ORDER BY n"))
	})
}

func TestAScriptAndItsRecordAreOneCall(t *testing.T) {
	f := overSocket(t)
	db := &observed{Session: f.Open(t)}
	_, err := f.deploy(folder("SELECT 41")).Apply(t.Context(), db)
	require.NoError(t, err)
	call := db.calls[slices.IndexFunc(db.calls, func(call []string) bool { return slices.Contains(call, "SELECT 41") })]
	assert.Contains(t, call[len(call)-1], `INSERT INTO "public"."_prisma_migrations"`)
}

func TestAFolderOfALaterFormatIsRefused(t *testing.T) {
	_, err := formats.NewDeploy(nil, &history.Folder{Format: "later"}, history.Options{}, formats.Settings{})
	require.ErrorContains(t, err, `"later"`)
	assert.Equal(t, failure.Permanent, failure.From(err).Kind)
}
