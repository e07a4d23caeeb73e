package formats

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// flywayLedger has a row for each run. A script of several transactions has success = false until its last one commits.
type flywayLedger struct {
	table
	flyway flyway
	// lastRank is the highest installed_rank when the rows were last read.
	lastRank int
	// migrating and versioning say that this deploy has found a migration pending, and a versioned one.
	migrating, versioning bool
}

const (
	flywayBaseline = "<< Flyway Baseline >>"
	// flywayLock is the word "Flyway" as a number.
	flywayLock = 0x466C79776179
)

type flywayRow struct {
	Rank                                         int
	Version, Description, Type, Script, Checksum string
	Success                                      bool
}

// javaHash is Java's String.hashCode.
func javaHash(text string) (hash int32) {
	for _, unit := range utf16.Encode([]rune(text)) {
		hash = 31*hash + int32(unit)
	}
	return hash
}

func (l *flywayLedger) Open(ctx context.Context, db session.Session, database history.Database) (history.Table, error) {
	if err := cmp.Or(l.open(ctx, db, database, catalog.Name{Name: flywayTable}), l.useCollation(ctx, db, "utf8mb4")); err != nil {
		return history.Table{}, err
	}
	maps.Copy(l.flyway.values, map[string]string{
		"flyway:defaultschema": l.current.Schema, "flyway:database": l.current.Database, "flyway:user": l.current.User,
		"flyway:table": l.name.Name,
	})
	key, index := l.Quote(l.name.Name+"_pk"), l.Quote(l.name.Name+"_s_idx")
	create := []string{
		"CREATE TABLE " + l.qualified() + " (installed_rank INT NOT NULL, version VARCHAR(50), description VARCHAR(200) NOT NULL, " +
			"type VARCHAR(20) NOT NULL, script VARCHAR(1000) NOT NULL, checksum INT, installed_by VARCHAR(100) NOT NULL, installed_on " +
			l.pick("TIMESTAMP NOT NULL DEFAULT now()", "TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP",
				"TEXT NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now'))") +
			", execution_time INT NOT NULL, success BOOLEAN NOT NULL, CONSTRAINT " + key + " PRIMARY KEY (installed_rank))" +
			l.pick("", " ENGINE = InnoDB", ""),
		"CREATE INDEX " + index + " ON " + l.pick(l.qualified(), l.qualified(), l.Quote(l.name.Name)) + " (success)",
	}
	if l.Syntax == sqlscan.PostgreSQL && !l.SchemaAssumed {
		found, err := session.SelectValue(ctx, db, "SELECT nspname::text FROM pg_catalog.pg_namespace WHERE nspname = "+l.Literal(l.Schema))
		if err != nil {
			return history.Table{}, err
		}
		if found == "" {
			create = append(create, l.row(flywayRow{Description: "<< Flyway Schema Creation >>", Type: "SCHEMA", Script: l.Quote(l.Schema)}, "0"))
		}
	}
	hash := javaHash(l.qualified())
	return l.describe(history.Lock{AdvisoryKeys: []int64{flywayLock + int64(hash)}, Name: fmt.Sprint("Flyway-", hash)}, create...), nil
}

// ReadRecords names each record as the folder names its migration, since a file may have been moved or renamed.
func (l *flywayLedger) ReadRecords(ctx context.Context, db session.Session) (records []history.Record, err error) {
	rows, err := readRows[flywayRow](ctx, db, &l.table, "installed_rank", "version", "description", "type", "script", "checksum", "success")
	files := map[string]history.Migration{}
	for _, m := range l.folder.Migrations {
		files[l.rowOf(m).key()] = m
	}
	var keys []string
	l.lastRank = 0
	for _, row := range rows {
		l.lastRank = row.Rank
		m, inFolder := files[row.key()]
		record := history.Record{
			ID: strconv.Itoa(row.Rank), Name: cmp.Or(m.Name, row.Script), Version: row.Version, Checksum: row.Checksum, Outcome: history.Applied,
		}
		switch {
		case row.Type == "SCHEMA":
			continue
		case row.Type == "DELETE", strings.HasPrefix(row.Type, "UNDO"):
			// Such a row takes back the earlier ones of its migration.
			for i := range records {
				if keys[i] == row.key() {
					records[i].Outcome = history.RolledBack
				}
			}
			continue
		case !row.Success:
			record.Outcome = history.Unfinished
		case row.Type == "BASELINE":
			record.Name = flywayBaseline
		case !strings.HasPrefix(row.Type, "SQL") && inFolder:
			// A migration in Java has no checksum of its file.
			record.Checksum = m.Checksum
		case !strings.HasPrefix(row.Type, "SQL"):
			record.Name = row.Script + compiledMark
		}
		records, keys = append(records, record), append(keys, row.key())
	}
	return records, err
}

// compiledMark ends the name of an applied migration in Java, which is seldom in the folder.
const compiledMark = ".class"

// key is the same for every row of one migration.
func (r flywayRow) key() string {
	if r.Version == "" {
		return "R " + r.Description
	}
	parts := strings.Split(r.Version, ".")
	for i, part := range parts {
		parts[i] = strings.TrimLeft(part, "0")
	}
	return sqltext.If(strings.HasSuffix(r.Type, "BASELINE"), "B") + strings.TrimRight(strings.Join(parts, "."), ".")
}

func (l *flywayLedger) rowOf(m history.Migration) flywayRow {
	name := flywayNameOf(m)
	row := flywayRow{Version: m.Version, Description: name.event + name.description, Type: "SQL", Script: m.Name, Checksum: l.checksum(m)}
	if description := []rune(row.Description); len(description) > 200 {
		row.Description = string(description[:197]) + "..."
	}
	if name.prefix == "B" {
		row.Type = "SQL_BASELINE"
	} else if name.extension != "sql" {
		row.Type, row.Checksum = "JDBC", ""
	}
	return row
}

// checksum is empty for a repeatable script with placeholders, if only the folder's outline is at hand.
func (l *flywayLedger) checksum(m history.Migration) string {
	if m.Checksum != "" || m.Script == "" {
		return m.Checksum
	}
	filled, _ := l.flyway.fill(m, m.Name) // Split reports a placeholder that has no value.
	return flywayChecksum(filled)
}

// row writes a row. It is of a success if it has a time.
func (l *flywayLedger) row(row flywayRow, milliseconds string) string {
	version := "NULL"
	if row.Version != "" {
		version = l.Literal(row.Version)
	}
	return l.insert("installed_rank, version, description, type, script, checksum, installed_by, execution_time, success",
		strconv.Itoa(row.Rank), version, l.Literal(row.Description), l.Literal(row.Type), l.Literal(row.Script), cmp.Or(row.Checksum, "NULL"),
		l.Literal(l.current.User), cmp.Or(milliseconds, "0"), strconv.FormatBool(milliseconds != ""))
}

func (l *flywayLedger) remove(rank string) string {
	return "DELETE FROM " + l.qualified() + " WHERE installed_rank = " + rank
}

// Prepare writes the one row that stands for every version up to the baseline's.
func (l *flywayLedger) Prepare(_ history.State, baseline []history.Migration) []string {
	if len(baseline) == 0 {
		return nil
	}
	version := baseline[len(baseline)-1].Version
	return []string{
		l.row(flywayRow{Rank: l.lastRank + 1, Version: version, Description: flywayBaseline, Type: "BASELINE", Script: flywayBaseline}, "0"),
	}
}

func (l *flywayLedger) Write(entry history.Entry) (statements []string) {
	if entry.Exists {
		statements = append(statements, l.remove(entry.RecordID))
	}
	row := l.rowOf(entry.Migration)
	row.Rank, _ = strconv.Atoi(entry.RecordID) // Compare wrote it.
	switch stage := entry.Note.Stage; {
	case entry.Callback, stage == history.FailedCleanly, stage == history.NotStarted:
		return statements
	case stage != history.Finished:
		return append(statements, l.row(row, ""))
	}
	// The row is written before its own transaction has run, so the server adds that time.
	took := fmt.Sprint(time.Since(entry.Started).Milliseconds(),
		l.pick(" + (1000 * extract(epoch FROM clock_timestamp() - now()))::int", "", ""))
	return append(statements, l.row(row, took))
}

// Resolve deletes the failed rows, as Flyway's "repair" does.
func (l *flywayLedger) Resolve(_ history.State, unfinished []history.Record, applied *history.Migration) (statements []string) {
	rank := l.lastRank + 1
	for _, record := range unfinished {
		statements = append(statements, l.remove(record.ID))
		rank, _ = strconv.Atoi(record.ID) // ReadRecords wrote it.
	}
	if applied == nil {
		return statements
	}
	row := l.rowOf(*applied)
	row.Rank = rank
	return append(statements, l.row(row, "0"))
}
