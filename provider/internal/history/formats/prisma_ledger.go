package formats

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const prismaTable = "_prisma_migrations"

// prismaLedger is the table _prisma_migrations. It has a row for each run, and keeps our notes in its logs column.
type prismaLedger struct {
	folder   *history.Folder
	settings Settings
	// The rest is set by Open.
	sql     prismaSQL
	table   string
	literal func(string) string
}

func (l *prismaLedger) Open(_ context.Context, _ session.Session, database history.Database) (history.Table, error) {
	name := l.settings.table(catalog.Name{Namespace: database.Schema, Name: prismaTable})
	l.sql, l.table, l.literal = prismaDialects[database.Syntax], database.Qualified(name), database.Literal
	return history.Table{
		Name:   name,
		Lock:   history.Lock{AdvisoryKeys: []int64{72707369}, Name: "prisma_migrate"},
		Create: []string{"CREATE TABLE " + l.table + " " + l.sql.definition},
		// Whoever else starts a migration must add a row.
		RevisionQuery: "SELECT " + l.sql.count + " FROM " + l.table,
		KeepsNotes:    true,
	}, nil
}

type prismaRow struct {
	ID, Name, Checksum   string
	Finished, RolledBack bool
	Logs                 string
}

func (l *prismaLedger) ReadRecords(ctx context.Context, db session.Session) ([]history.Record, error) {
	rows, err := session.Select[prismaRow](ctx, db, fmt.Sprintf(
		"SELECT %s, CASE WHEN finished_at IS NULL AND rolled_back_at IS NULL THEN %s END FROM %s ORDER BY %s",
		l.sql.columns, l.sql.logs, l.table, l.sql.order))
	records := make([]history.Record, len(rows))
	for i, row := range rows {
		record := history.Record{ID: row.ID, Name: row.Name, Checksum: row.Checksum}
		switch {
		case row.RolledBack:
			record.Outcome = history.RolledBack
		case row.Finished:
			record.Outcome = history.Applied
		default:
			record.Outcome, record.Note = history.Unfinished, history.DecodeNote(row.Logs)
		}
		records[i] = record
	}
	return records, err
}

func (l *prismaLedger) Compare(state history.State, baseline string) history.Status {
	status := compareByName(l.folder, state, baseline)
	if state.HasUserTables && !state.TableExists && baseline == "" {
		status.Refusal = history.NeedsBaseline()
	}
	taken, rows := takenIDs(state), len(state.Records)
	status.Revision = strconv.Itoa(rows)
	for i := range status.Pending {
		next := &status.Pending[i]
		if next.Begun != nil {
			next.RecordID = next.Begun.ID
		} else {
			next.RecordID, rows = newPrismaID(next.Name, taken), rows+1
		}
		next.Revision = strconv.Itoa(rows)
	}
	return status
}

func (l *prismaLedger) Prepare(state history.State, baseline []history.Migration) []string {
	return l.insertAsApplied(state, baseline...)
}

func (l *prismaLedger) Write(entry history.Entry) []string {
	progress := prismaProgress{finishedAt: "NULL", logs: l.literal(entry.Note.Encode())}
	switch entry.Note.Stage {
	case history.NotStarted:
		return []string{"DELETE FROM " + l.table + " WHERE id = " + l.literal(entry.RecordID)}
	case history.Finished:
		progress = prismaProgress{finishedAt: l.sql.finishedAt(l.table), logs: "NULL", steps: 1}
	}
	if !entry.Exists {
		return []string{l.insert(entry.RecordID, entry.Migration, l.sql.startedAt(l.table, 0, 1), progress)}
	}
	return []string{fmt.Sprintf("UPDATE %s SET finished_at = %s, logs = %s, applied_steps_count = %d WHERE id = %s",
		l.table, progress.finishedAt, progress.logs, progress.steps, l.literal(entry.RecordID))}
}

// Resolve does as Prisma does for a failed migration that was finished by hand: it closes that row and adds another.
func (l *prismaLedger) Resolve(state history.State, unfinished []history.Record, applied *history.Migration) (statements []string) {
	for _, record := range unfinished {
		statements = append(statements,
			fmt.Sprintf("UPDATE %s SET rolled_back_at = %s WHERE id = %s", l.table, l.sql.now, l.literal(record.ID)))
	}
	if applied != nil {
		statements = append(statements, l.insertAsApplied(state, *applied)...)
	}
	return statements
}

// prismaProgress is the columns that change while a script runs. steps is 1 only for a script that was run to its end.
type prismaProgress struct {
	finishedAt, logs string
	steps            int
}

func (l *prismaLedger) insert(id string, m history.Migration, startedAt string, progress prismaProgress) string {
	return fmt.Sprintf("INSERT INTO %s (id, checksum, migration_name, started_at, finished_at, logs, applied_steps_count) "+
		"VALUES (%s, %s, %s, %s, %s, %s, %d)",
		l.table, l.literal(id), l.literal(m.Checksum), l.literal(m.Name), startedAt, progress.finishedAt, progress.logs, progress.steps)
}

// insertAsApplied records migrations that were not run.
func (l *prismaLedger) insertAsApplied(state history.State, migrations ...history.Migration) (statements []string) {
	taken, progress := takenIDs(state), prismaProgress{finishedAt: l.sql.finishedAt(l.table), logs: "NULL"}
	for i, m := range migrations {
		statements = append(statements, l.insert(newPrismaID(m.Name, taken), m, l.sql.startedAt(l.table, i, len(migrations)), progress))
	}
	return statements
}

func takenIDs(state history.State) map[string]bool {
	taken := make(map[string]bool, len(state.Records))
	for _, record := range state.Records {
		taken[record.ID] = true
	}
	return taken
}

// newPrismaID looks like Prisma's random UUIDs, but is derived from the name and the rows so far. So if two deploys
// both take a migration for pending, as when a lock is lost, the second collides on the primary key.
func newPrismaID(name string, taken map[string]bool) string {
	for n := 0; ; n++ {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", n, name))
		sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80
		if id := fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]); !taken[id] {
			return id
		}
	}
}
