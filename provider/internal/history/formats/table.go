package formats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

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

// table is what the ledgers share whose tables have no room for notes. Each embeds it.
type table struct {
	folder   *history.Folder
	settings Settings
	// The rest is set by open.
	history.Database
	name    catalog.Name
	current current
	// rows is their number when they were last read.
	rows int
}

// current is where a connection is, as the folder's tool would ask the server.
type current struct{ Schema, Database, User string }

// table applies HistoryTable to a format's own table.
func (s Settings) table(own catalog.Name) catalog.Name {
	if schema, name, qualified := strings.Cut(s.HistoryTable, "."); qualified {
		return catalog.Name{Namespace: strings.Trim(schema, "\"`"), Name: strings.Trim(name, "\"`")}
	}
	own.Name = cmp.Or(strings.Trim(s.HistoryTable, "\"`"), own.Name)
	return own
}

// open finds the table. Its schema defaults to the connection's.
func (t *table) open(ctx context.Context, db session.Session, database history.Database, own catalog.Name) error {
	t.Database = database
	found, err := session.Select[current](ctx, db, t.pick(
		"SELECT pg_catalog.current_schema()::text, pg_catalog.current_database()::text, current_user::text",
		"SELECT '', DATABASE(), SUBSTRING_INDEX(USER(), '@', 1)", "SELECT '', 'main', ''"))
	if err != nil {
		return err
	}
	if t.current = found[0]; !database.SchemaAssumed || t.current.Schema == "" {
		t.current.Schema = database.Schema
	}
	own.Namespace = cmp.Or(own.Namespace, t.current.Schema)
	t.name = t.settings.table(own)
	return nil
}

// useCollation gives a MySQL connection the collation that the tool's driver has. The server stores it with each routine and view.
func (t *table) useCollation(ctx context.Context, db session.Session, names string) error {
	if t.Syntax != sqlscan.MySQL {
		return nil
	}
	return db.Exec(ctx, "SET NAMES "+names)
}

// describe is for a table whose number of rows is its revision.
func (t *table) describe(lock history.Lock, create ...string) history.Table {
	return history.Table{Name: t.name, Lock: lock, Create: create, RevisionQuery: "SELECT " + t.text("count(*)") + " FROM " + t.qualified()}
}

func (t *table) qualified() string { return t.Qualified(t.name) }

func (t *table) pick(postgres, mysql, sqlite string) string {
	return [...]string{sqlscan.PostgreSQL: postgres, sqlscan.MySQL: mysql, sqlscan.SQLite: sqlite}[t.Syntax]
}

// text is a list of expressions as a session wants them.
func (t *table) text(expressions ...string) string {
	return sqltext.List(expressions, func(e string) string {
		return fmt.Sprintf(t.pick("(%s)::text", "CAST(%s AS CHAR)", "CAST(%s AS TEXT)"), e)
	})
}

// columns lists those of the table, and none if it does not exist.
func (t *table) columns(ctx context.Context, db session.Session) ([]string, error) {
	results, err := db.Query(ctx, fmt.Sprintf(t.pick(
		"SELECT attname::text FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_class c ON c.oid = attrelid "+
			"JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace "+
			"WHERE nspname = %s AND relname = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
		"SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s ORDER BY ORDINAL_POSITION",
		"SELECT name FROM pragma_table_info(%[2]s, %[1]s)"), t.Literal(t.name.Namespace), t.Literal(t.name.Name)))
	if err != nil {
		return nil, err
	}
	return results[0].Values(), nil
}

// readRows reads the columns, in the order of the first.
func readRows[T any](ctx context.Context, db session.Session, t *table, columns ...string) ([]T, error) {
	query := fmt.Sprintf("SELECT %s FROM %s h ORDER BY h.%s", t.text(columns...), t.qualified(), columns[0])
	rows, err := session.Select[T](ctx, db, query)
	t.rows = len(rows)
	return rows, err
}

func (t *table) insert(columns string, values ...string) string {
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", t.qualified(), columns, strings.Join(values, ", "))
}

// byVersion returns the function that makes the record of an applied version, for a table that has no checksums.
func (t *table) byVersion() func(version string) history.Record {
	migrations := make(map[string]history.Migration, len(t.folder.Migrations))
	for _, m := range t.folder.Migrations {
		migrations[m.Version] = m
	}
	return func(version string) history.Record {
		m := migrations[version]
		return history.Record{ID: version, Name: cmp.Or(m.Name, version), Version: version, Checksum: m.Checksum, Outcome: history.Applied}
	}
}

// compare is for a table with a row for each version, whose tool runs every migration on a database that has tables.
func (t *table) compare(state history.State, baseline string) history.Status {
	status := compareByName(t.folder, state, baseline)
	status.Revision, status.Warnings = strconv.Itoa(t.rows), advice.PlainAll(t.folder.Notices)
	for i := range status.Pending {
		status.Pending[i].RecordID, status.Pending[i].Revision = status.Pending[i].Version, strconv.Itoa(t.rows+i+1)
	}
	if state.HasUserTables && !state.TableExists && baseline == "" {
		status.Warnings = append(status.Warnings, advice.New("The database has tables but no %s, so every migration is pending. "+
			"If it already has some of them, set %s.", t.name.Name, input.Baseline))
	}
	return status
}

// requireOrder refuses a pending migration that sorts before an applied one, unless the user allows that.
func (t *table) requireOrder(status *history.Status) {
	var late []string
	for _, difference := range status.Differences {
		if difference.Kind == history.OutOfOrder {
			late = append(late, difference.Name)
		}
	}
	if len(late) == 0 || t.settings.OutOfOrder {
		return
	}
	status.Differences = slices.DeleteFunc(status.Differences, func(d history.Difference) bool { return d.Kind == history.OutOfOrder })
	status.Refusal = failure.New(failure.Permanent, "", "these migrations have not been applied, but later ones have, so nothing was run%s",
		program.Bulleted(late)).WithHint("Move them to the end, or run them out of order with %s.\n"+
		"If the database already has one:   dbmigrate resolve --applied %q", input.OutOfOrder.Is(true), late[0])
}

// rowPerScript is the writing half of a ledger that has one row for each applied script, and none for any other.
type rowPerScript func(history.Migration) string

func (row rowPerScript) Prepare(_ history.State, baseline []history.Migration) []string {
	return sqltext.Each(baseline, row)
}

func (row rowPerScript) Write(entry history.Entry) []string {
	if entry.Note.Stage != history.Finished {
		return nil
	}
	return []string{row(entry.Migration)}
}

func (row rowPerScript) Resolve(_ history.State, _ []history.Record, applied *history.Migration) []string {
	if applied == nil {
		return nil
	}
	return []string{row(*applied)}
}
