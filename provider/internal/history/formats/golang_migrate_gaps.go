package formats

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// golang-migrate's table has only the latest version, so it cannot show that an older file was added after that version was
// applied. These two checks look for such a file in other ways.

const renumberHint = "golang-migrate's history cannot record it, so give it a version after the latest."

// addedLate names the migrations that the previous folder lacked, although it had later ones.
func (l *golangMigrateLedger) addedLate() (warnings []advice.Text) {
	previous := l.settings.Previous
	if previous == nil || previous.Format != l.folder.Format {
		return nil
	}
	had, latest := map[string]bool{}, ""
	for _, m := range previous.Migrations {
		had[m.Version], latest = true, m.Version
	}
	for _, m := range l.folder.Migrations {
		if !had[m.Version] && compareNumbers(m.Version, latest) < 0 {
			warnings = append(warnings, advice.New("Migration %s was added after version %s was applied, so it is not run. %s",
				m.Name, latest, renumberHint))
		}
	}
	return warnings
}

// findNeverRun names those of the first migrations that create a table which the database lacks, and which no script removes.
func (l *golangMigrateLedger) findNeverRun(ctx context.Context, db session.Session, applied int) (warnings []advice.Text, err error) {
	results, err := db.Query(ctx, l.pick(
		"SELECT DISTINCT lower(relname) FROM pg_catalog.pg_class WHERE relkind IN ('r', 'p') AND oid >= 16384 ORDER BY 1",
		"SELECT LOWER(TABLE_NAME) FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() ORDER BY 1",
		"SELECT lower(name) FROM sqlite_schema ORDER BY 1"))
	if err != nil {
		return nil, err
	}
	accounted := map[string]bool{}
	for _, name := range results[0].Values() {
		accounted[name] = true
	}
	for i, m := range slices.Backward(l.folder.Migrations) {
		creates, sure := scanTables(l.Syntax, m.Script, accounted)
		if !sure {
			break
		}
		if at := slices.IndexFunc(creates, func(name string) bool { return !accounted[name] }); at >= 0 && i < applied {
			warnings = append(warnings, advice.New("Migration %s seems never to have run: it counts as applied, but its table %s "+
				"does not exist. %s", m.Name, creates[at], renumberHint))
		}
	}
	return warnings, nil
}

// scanTables lists the tables that a script creates, and marks each name in a statement that drops or renames a table. It reports
// false if the script may remove tables that it does not name.
func scanTables(syntax sqlscan.Dialect, script string, removed map[string]bool) (creates []string, sure bool) {
	const enough = 64
	var head []sqlscan.Token
	for scanner := syntax.Scan(script); scanner.Offset < len(script); head = head[:0] {
		for token := scanner.Next(); token.Kind != sqlscan.End && token.Text != ";"; token = scanner.Next() {
			if len(head) < enough {
				head = append(head, token)
			}
		}
		switch open := sqlscan.Index(head, "(", "AS", "PARTITION", "LIKE"); {
		case sqlscan.Starts(head, "CREATE TABLE") && open > 2:
			creates = append(creates, strings.ToLower(head[open-1].Name()))
		case sqlscan.Starts(head, "DROP SCHEMA", "DROP OWNED", "USE"), sqlscan.Starts(head, "DO") && sqlscan.Mentions(script, "drop table"):
			return nil, false
		case sqlscan.Starts(head, "DROP TABLE", "RENAME"), sqlscan.Starts(head, "ALTER TABLE") && sqlscan.Index(head, "RENAME") > 0:
			for _, token := range head {
				removed[strings.ToLower(token.Name())] = true
			}
		}
	}
	return creates, true
}
