package formats

import (
	"context"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// versionsTable is the name of both golang-migrate's table and dbmate's.
const versionsTable = "schema_migrations"

// golangMigrateLedger has one row, with the latest version. It is dirty while a script of several transactions runs, and after
// such a script has failed. A script of one transaction commits together with its clean row.
type golangMigrateLedger struct {
	table
	// before has the version that each pending one follows, and is empty for the first of all.
	before map[string]string
	// neverRun are warnings of the scripts that seem to have been passed over.
	neverRun []advice.Text
}

// golangMigrateLock is the number that the tool makes of a name.
func golangMigrateLock(name string) int64 {
	return int64(crc32.ChecksumIEEE([]byte(name)) * 1486364155)
}

func (l *golangMigrateLedger) Open(ctx context.Context, db session.Session, database history.Database) (history.Table, error) {
	err := l.open(ctx, db, database, catalog.Name{Name: versionsTable})
	// The command line takes the database's name from the URL, with its slash. A program that passes in a connection has none.
	prefix := l.name.Namespace + "\x00" + l.name.Name + "\x00"
	described := l.describe(history.Lock{
		AdvisoryKeys: []int64{golangMigrateLock(prefix + "/" + l.current.Database), golangMigrateLock(prefix + l.current.Database)},
		Name:         strconv.FormatInt(golangMigrateLock(l.current.Database+":"+l.name.Name), 10),
	}, "CREATE TABLE "+l.qualified()+" (version bigint NOT NULL PRIMARY KEY, dirty boolean NOT NULL)")
	if l.Syntax == sqlscan.SQLite {
		described.Create = []string{
			"CREATE TABLE " + l.qualified() + " (version uint64, dirty bool)",
			"CREATE UNIQUE INDEX IF NOT EXISTS version_unique ON " + l.Quote(l.name.Name) + " (version)",
		}
	}
	described.RevisionQuery = "SELECT coalesce(" + l.text("max(CASE WHEN dirty THEN -2 ELSE version END)") + ", '') FROM " + l.qualified()
	return described, err
}

// requireDirtyColumn tells golang-migrate's table from dbmate's. Reading one as the other would run applied scripts again.
func (t *table) requireDirtyColumn(ctx context.Context, db session.Session, wanted bool) error {
	columns, err := t.columns(ctx, db)
	if err != nil || slices.Contains(columns, "dirty") == wanted {
		return err
	}
	return failure.New(failure.Permanent, "", "the table %s is another tool's, and not %s's", t.name.Name, t.folder.Format).
		WithHint("Check the database and the folder, or keep this history in another table with %s.", input.HistoryTable)
}

// ReadRecords has a record for each migration up to the row's version.
func (l *golangMigrateLedger) ReadRecords(ctx context.Context, db session.Session) (records []history.Record, err error) {
	if err := l.requireDirtyColumn(ctx, db, true); err != nil {
		return nil, err
	}
	rows, err := readRows[struct {
		Version string
		Dirty   bool
	}](ctx, db, &l.table, "version", "dirty")
	// The tool writes -1 for no version.
	if len(rows) == 0 || rows[0].Version == "-1" && !rows[0].Dirty {
		return nil, err
	}
	row, record := rows[len(rows)-1], l.byVersion()
	for _, m := range l.folder.Migrations {
		if compareNumbers(m.Version, row.Version) < 0 && row.Version != "-1" {
			records = append(records, record(m.Version))
		}
	}
	if l.neverRun, err = l.findNeverRun(ctx, db, len(records)); err != nil {
		return nil, err
	}
	latest := record(row.Version)
	if row.Dirty {
		latest.Outcome = history.Unfinished
	}
	return append(records, latest), nil
}

func (l *golangMigrateLedger) Compare(state history.State, baseline string) history.Status {
	status, latest := l.compare(state, baseline), ""
	for _, record := range state.Records {
		if record.Outcome == history.Applied && compareNumbers(record.Version, latest) >= 0 {
			latest = record.Version
		}
	}
	// Only an estimate, whose records are the previous folder's, finds a pending migration before an applied one.
	status.Pending = slices.DeleteFunc(status.Pending, func(p history.Pending) bool { return compareNumbers(p.Version, latest) < 0 })
	status.Differences = slices.DeleteFunc(status.Differences, func(d history.Difference) bool { return d.Kind == history.OutOfOrder })
	status.Revision, status.Warnings = latest, slices.Concat(status.Warnings, l.addedLate(), l.neverRun)
	l.before = map[string]string{}
	for i, next := range status.Pending {
		l.before[next.Version], latest = latest, next.Version
		status.Pending[i].Revision = next.Version
	}
	return status
}

func (l *golangMigrateLedger) setVersion(version string, dirty bool) []string {
	statements := []string{"DELETE FROM " + l.qualified() + " WHERE version IS NOT NULL"}
	if version == "" {
		return statements
	}
	return append(statements, l.insert("version, dirty", version, strconv.FormatBool(dirty)))
}

func (l *golangMigrateLedger) Prepare(_ history.State, baseline []history.Migration) []string {
	if len(baseline) == 0 {
		return nil
	}
	return l.setVersion(baseline[len(baseline)-1].Version, false)
}

func (l *golangMigrateLedger) Write(entry history.Entry) []string {
	switch untouched := entry.Note.Stage == history.FailedCleanly || entry.Note.Stage == history.NotStarted; {
	case entry.Note.Stage == history.Finished:
		return l.setVersion(entry.Version, false)
	case untouched && entry.Exists:
		return l.setVersion(l.before[entry.Version], false)
	case untouched:
		return nil
	}
	return l.setVersion(entry.Version, true)
}

// Resolve does as the tool's "force". A migration that was rolled back leaves the version before it.
func (l *golangMigrateLedger) Resolve(_ history.State, unfinished []history.Record, applied *history.Migration) []string {
	version := ""
	for _, m := range l.folder.Migrations {
		if applied != nil && m.Name == applied.Name || applied == nil && compareNumbers(m.Version, unfinished[0].Version) < 0 {
			version = m.Version
		}
	}
	return l.setVersion(version, false)
}
