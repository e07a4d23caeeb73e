package formats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// drizzleLedger has a row for each applied migration, with its hash and its time. Drizzle takes no lock.
type drizzleLedger struct {
	table
	rowPerScript
	// named says that the folder is of 1.0, whose rows also have names.
	named bool
	// upgrade turns a table of 0.x into one of 1.0. It is empty if there is no need.
	upgrade []string
	// unmatched are the rows of 0.x that the upgrade finds no name for.
	unmatched []string
}

type drizzleRow struct {
	CreatedAt      int64
	ID, Hash, Name string
}

func (l *drizzleLedger) Open(ctx context.Context, db session.Session, database history.Database) (history.Table, error) {
	own := catalog.Name{Namespace: sqltext.If(database.Syntax == sqlscan.PostgreSQL, "drizzle"), Name: drizzleTable}
	err := cmp.Or(l.open(ctx, db, database, own), l.useCollation(ctx, db, "utf8mb4 COLLATE utf8mb4_unicode_ci"))
	id := "SERIAL"
	if l.named && l.Syntax == sqlscan.SQLite {
		id = "INTEGER"
	}
	columns := "id " + id + " PRIMARY KEY, hash text NOT NULL, created_at " + l.pick("bigint", "bigint", "numeric") +
		sqltext.If(l.named, ", name text, applied_at "+l.appliedAt())
	return l.describe(history.Lock{}, "CREATE TABLE "+l.qualified()+" ("+columns+")"), err
}

func (l *drizzleLedger) appliedAt() string {
	return l.pick("timestamp with time zone DEFAULT now()", "TIMESTAMP NULL DEFAULT CURRENT_TIMESTAMP", "TEXT")
}

func (l *drizzleLedger) row(m history.Migration) string {
	at, _ := drizzleTime(m) // Split refuses a migration that has none.
	hash, createdAt := l.Literal(m.Checksum), strconv.FormatInt(at, 10)
	if !l.named {
		return l.insert("hash, created_at", hash, createdAt)
	}
	return l.insert("hash, created_at, name, applied_at", hash, createdAt, l.Literal(m.Name),
		l.pick("DEFAULT", "DEFAULT", "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"))
}

func (l *drizzleLedger) ReadRecords(ctx context.Context, db session.Session) (records []history.Record, err error) {
	columns, err := l.columns(ctx, db)
	if err != nil {
		return nil, err
	}
	l.upgrade, l.unmatched = nil, nil
	for _, added := range [][2]string{{"name", "text"}, {"applied_at", l.appliedAt()}} {
		if l.named && !slices.Contains(columns, added[0]) {
			l.upgrade = append(l.upgrade, "ALTER TABLE "+l.qualified()+" ADD COLUMN "+added[0]+" "+added[1])
		}
	}
	name := "NULL"
	if l.named && slices.Contains(columns, "name") {
		name = "name"
	}
	rows, err := readRows[drizzleRow](ctx, db, &l.table, "created_at", "id", "hash", name)
	for i, name := range l.nameRows(rows) {
		row := rows[i]
		createdAt := strconv.FormatInt(row.CreatedAt, 10)
		if l.named && row.Name == "" && name == "" {
			l.unmatched = append(l.unmatched, "created_at "+createdAt+", hash "+row.Hash)
		} else if l.named && row.Name == "" {
			// On SQLite, the ids of 0.x are all NULL.
			l.upgrade = append(l.upgrade, fmt.Sprintf("UPDATE %s SET name = %s, applied_at = NULL WHERE coalesce(name, '') = '' "+
				"AND hash = %s AND coalesce(created_at, 0) = %s", l.qualified(), l.Literal(name), l.Literal(row.Hash), createdAt))
		}
		name = cmp.Or(name, createdAt)
		records = append(records, history.Record{ID: name, Name: name, Version: createdAt, Checksum: row.Hash, Outcome: history.Applied})
	}
	return records, err
}

// nameRows finds each row's migration: by its time and hash, then by its time, and then by its hash. A time counts to the second,
// since that is all that a name of 1.0 has.
func (l *drizzleLedger) nameRows(rows []drizzleRow) []string {
	names, taken := make([]string, len(rows)), map[string]bool{}
	for i, row := range rows {
		names[i], taken[row.Name] = row.Name, true
	}
	type key struct {
		second int64
		hash   string
	}
	for _, by := range []struct{ time, hash bool }{{true, true}, {true, false}, {false, true}} {
		keyOf := func(at int64, hash string) key {
			if !by.time {
				at = 0
			}
			return key{at / 1000, sqltext.If(by.hash, hash)}
		}
		free := map[key][]string{}
		for _, m := range l.folder.Migrations {
			if at, _ := drizzleTime(m); !taken[m.Name] {
				free[keyOf(at, m.Checksum)] = append(free[keyOf(at, m.Checksum)], m.Name)
			}
		}
		for i, row := range rows {
			if k := keyOf(row.CreatedAt, row.Hash); names[i] == "" && len(free[k]) > 0 {
				names[i], taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
	return names
}

func (l *drizzleLedger) Compare(state history.State, baseline string) history.Status {
	var warnings []advice.Text
	if !l.named && len(state.Records) > 0 {
		state, warnings = l.withAssumedRecords(state)
	}
	status := l.compare(state, baseline)
	status.Warnings = append(status.Warnings, warnings...)
	for i, next := range status.Pending {
		status.Pending[i].RecordID = next.Name
	}
	switch {
	case len(l.unmatched) > 0:
		status.Refusal = failure.New(failure.Permanent, "", "the history is of Drizzle 0.x, and these rows match no migration of the folder, "+
			"so nothing was run%s", program.Bulleted(l.unmatched)).WithHint("Restore those migrations, or delete their rows.")
	case !l.named:
		// Drizzle 0.x would pass over such a migration, so someone may since have made its change in another way.
		markOlderThanStrangers(&status)
		l.requireOrder(&status)
	}
	if l.Syntax == sqlscan.PostgreSQL && l.name.Name != "" && !l.SchemaAssumed && l.Schema != "public" && l.settings.HistoryTable == "" {
		status.Warnings = append(status.Warnings, advice.New("Drizzle keeps one history for the whole database. If other schemas get "+
			"these migrations too, give each its own, as in %s.", input.HistoryTable.Is(l.Schema+"."+drizzleTable)))
	}
	return status
}

// markOlderThanStrangers finds the pending migrations that are older than a row which matches no migration. Such a row is named
// by its time.
func markOlderThanStrangers(status *history.Status) {
	var latest int64
	for _, difference := range status.Differences {
		if at, err := strconv.ParseInt(difference.Name, 10, 64); err == nil && difference.Kind == history.NotInFolder {
			latest = max(latest, at)
		}
	}
	for _, next := range status.Pending {
		late := history.Difference{Name: next.Name, Kind: history.OutOfOrder}
		if at, _ := drizzleTime(next.Migration); at < latest && !slices.Contains(status.Differences, late) {
			status.Differences = append(status.Differences, late)
		}
	}
}

// withAssumedRecords takes the migrations before the first recorded one as applied. Drizzle 0.x looks only at the latest row, so
// people baseline a database by writing that one row.
func (l *drizzleLedger) withAssumedRecords(state history.State) (history.State, []advice.Text) {
	recorded := map[string]bool{}
	for _, record := range state.Records {
		recorded[record.Name] = true
	}
	first, _ := strconv.ParseInt(state.Records[0].Version, 10, 64) // Every record's version is a time.
	var names []string
	state.Records = slices.Clone(state.Records)
	for _, m := range l.folder.Migrations {
		if at, _ := drizzleTime(m); recorded[m.Name] || at > first || l.settings.OutOfOrder {
			break
		}
		names = append(names, m.Name)
		state.Records = append(state.Records, history.Record{Name: m.Name, Checksum: m.Checksum, Outcome: history.Applied})
	}
	if len(names) == 0 {
		return state, nil
	}
	return state, []advice.Text{advice.New("The history starts after these migrations, so they are taken as applied, as Drizzle does. "+
		"To run them, set %s.%s", input.OutOfOrder, program.Bulleted(names))}
}

func (l *drizzleLedger) Prepare(state history.State, baseline []history.Migration) []string {
	return slices.Concat(l.upgrade, l.rowPerScript.Prepare(state, baseline))
}

func (l *drizzleLedger) Resolve(state history.State, unfinished []history.Record, applied *history.Migration) []string {
	return slices.Concat(l.upgrade, l.rowPerScript.Resolve(state, unfinished, applied))
}
