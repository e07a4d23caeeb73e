package mysql

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// Inspect reads with a push's queries, narrowed to the tables in the scope.
func (r *reviewer) Inspect(ctx context.Context, db session.Session, scope scriptreview.Scope, pace scriptreview.Pace) (
	*scriptreview.Catalog, error,
) {
	servers, err := session.Select[serverRow](ctx, db, strings.Replace(serverQuery, "DATABASE()", historyHome, 1))
	if err != nil {
		return nil, err
	}
	server := servers[0]
	r.variant = sqltext.If(strings.Contains(server.Version, mariaDB), mariaDB)
	live := &scriptreview.Catalog{Path: []string{server.Database}, FoldsTables: server.LowerCaseTableNames != 0}
	databases := []string{server.Database}
	for _, name := range scope.Namespaces {
		if live.FoldsTables {
			name = strings.ToLower(name)
		}
		if name != "" && !slices.Contains(databases, name) {
			databases = append(databases, name)
		}
	}
	return live, r.paced(ctx, db, pace, func() error {
		for _, database := range databases {
			if err := r.inspectDatabase(ctx, db, database, scope, live); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *reviewer) inspectDatabase(ctx context.Context, db session.Session, database string, scope scriptreview.Scope,
	live *scriptreview.Catalog,
) error {
	within := func(query string, tables []string, all bool) string {
		if live.FoldsTables {
			tables = append(sqltext.Each(tables, strings.ToLower), tables...)
		}
		among := sqltext.If(!all, " AND TABLE_NAME IN ("+cmp.Or(sqltext.List(tables, quoted), "''")+")")
		return strings.Replace(query, " = DATABASE()", " = "+quoted(database)+among, 1)
	}
	named := func(query string) string { return within(query, scope.Tables, scope.Everything) }
	in := inspection{variant: r.variant, tables: map[string]*catalog.Table{}, Database: &catalog.Database{
		OtherRelations: map[catalog.Name]string{},
	}}
	reads := []session.Read{session.Into(named(tablesQuery), in.addTable), session.Into(named(columnsQuery(r.variant)), in.addColumn)}
	if scope.Everything {
		reads = append(reads,
			session.Into(named(keyColumnsQuery), in.addForeignKeyColumn), session.Into(named(keyRulesQuery), in.addForeignKeyRules))
	}
	sizes := map[string]program.Size{}
	if len(scope.Sized) > 0 {
		query := listing("TABLES", "TABLE_SCHEMA", []string{"TABLE_NAME"}, "TABLE_NAME", "DATA_LENGTH + INDEX_LENGTH", "TABLE_ROWS")
		reads = append(reads, session.Into(within(query, scope.Sized, false), func(row sizeRow) error {
			sizes[row.Table] = program.Size{Bytes: row.Bytes, Rows: row.Rows}
			return nil
		}))
	}
	if err := session.ReadAll(ctx, db, reads...); err != nil {
		return err
	}
	for _, table := range in.Tables {
		table.Name.Namespace = database
		live.Tables = append(live.Tables, &scriptreview.Table{Table: table, Size: sizes[table.Name.Name]})
	}
	for name := range in.OtherRelations {
		name.Namespace = database
		live.Tables = append(live.Tables, &scriptreview.Table{Table: &catalog.Table{Name: name}, View: true})
	}
	return nil
}

// paced calls work under the limits of a pace. By default, MySQL would answer with sizes that it cached up to a day ago.
func (r *reviewer) paced(ctx context.Context, db session.Session, pace scriptreview.Pace, work func() error) error {
	variables := map[string]int64{}
	if r.variant != mariaDB {
		variables["information_schema_stats_expiry"] = 0
	}
	if pace == scriptreview.Hurried {
		variables["lock_wait_timeout"] = int64(scriptreview.HurriedLockWait.Seconds())
		if r.variant == mariaDB {
			variables["max_statement_time"] = int64(scriptreview.HurriedTime.Seconds())
		} else {
			variables["max_execution_time"] = scriptreview.HurriedTime.Milliseconds()
		}
	}
	if len(variables) == 0 || pace == scriptreview.Held {
		return work()
	}
	var sets, restores []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		set, restore := sessionVariable(name, int(variables[name]))
		sets, restores = append(sets, strings.TrimPrefix(set, "SET ")), append(restores, strings.TrimPrefix(restore, "SET "))
	}
	if err := db.Exec(ctx, "SET "+strings.Join(sets, ", ")); err != nil {
		return err
	}
	return cmp.Or(work(), db.Exec(ctx, "SET "+strings.Join(restores, ", ")))
}

// Count makes all the counts in one query, unless the server rejects that. Under LOCK TABLES, a query may name a table only once.
func (r *reviewer) Count(ctx context.Context, db session.Session, all []scriptreview.Rows, pace scriptreview.Pace) (
	outcomes []scriptreview.Outcome, err error,
) {
	err = r.paced(ctx, db, pace, func() error {
		if pace != scriptreview.Held {
			counts := sqltext.List(all, func(rows scriptreview.Rows) string { return "(SELECT COUNT(*)" + rows.SQL() + ")" })
			list, err := session.SelectValue(ctx, db, "SELECT CAST(CONCAT_WS(',', "+counts+") AS CHAR)")
			if err == nil {
				outcomes, err = scriptreview.ReadCounts(list)
			}
			if !rejectedAsWritten(err) {
				return err
			}
		}
		for _, rows := range all {
			outcome, err := countRows(ctx, db, rows, pace)
			if outcomes = append(outcomes, outcome); err != nil {
				return err
			}
		}
		return nil
	})
	return outcomes, err
}

// rejectedAsWritten reports whether the server objects to what a query says, and not to how long it takes.
func rejectedAsWritten(err error) bool {
	return session.Rejection(err) != nil && !failure.HasCode(err, failure.CodeQueryTimeout)
}

func countRows(ctx context.Context, db session.Session, rows scriptreview.Rows, pace scriptreview.Pace) (scriptreview.Outcome, error) {
	// A locking read sees the latest rows, and not the transaction's snapshot.
	query := "SELECT CAST(COUNT(*) AS CHAR)" + rows.SQL() + sqltext.If(pace == scriptreview.Held, " FOR UPDATE")
	counts, err := session.Counts(ctx, db, []string{query})
	if err == nil {
		return scriptreview.Outcome{Count: counts[0]}, nil
	}
	if !rejectedAsWritten(err) {
		return scriptreview.Outcome{}, err
	}
	switch number := session.Rejection(err).Number; {
	case failure.HasCode(err, failure.CodeDenied):
		return scriptreview.Outcome{Count: program.Uncounted, Err: err}, nil
	case number == noSuchPartition, pace == scriptreview.Held && (number == noSuchTable || number == noSuchColumn):
		return scriptreview.Outcome{}, nil
	}
	return scriptreview.Outcome{Err: err}, nil
}
