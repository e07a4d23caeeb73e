package postgres

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// A push's inspection takes longer than all the rest of a deploy's plan, so these queries read only what the scripts concern.
const (
	pathQuery = `SELECT to_json(current_schemas(false))::text, current_user::text`

	// userNamespaces leaves out the server's own.
	userNamespaces = `SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'`

	// reviewedTablesQuery takes the condition for a table's size, the queries for its indexes and checks, and the condition for the table.
	reviewedTablesQuery = `SELECT c.oid::text, n.nspname::text, c.relname::text, c.relkind::text,
  (c.relforcerowsecurity AND row_security_active(c.oid))::text,
  (CASE WHEN NOT (%s) THEN 0 WHEN c.relkind = 'p' THEN (SELECT sum(pg_table_size(relid)) FROM pg_partition_tree(c.oid))
    ELSE pg_table_size(c.oid) END)::text, c.reltuples::bigint::text,
  (SELECT json_agg(json_build_object('Name', attname, 'Type', format_type(atttypid, atttypmod), 'NotNull', attnotnull,
    'Generated', attgenerated <> '') ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)::text,
  (%s)::text, (%s)::text
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'p', 'v', 'm') AND %s ORDER BY n.nspname, c.relname`

	indexNamesQuery = `SELECT json_agg(x.relname) FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid WHERE i.indrelid = c.oid`

	indexedTables = `ARRAY(SELECT indrelid FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid WHERE x.relname = ANY (%s))`

	notNullChecksQuery = `SELECT json_agg(json_build_object('Name', conname, 'Column', attname, 'Valid', convalidated))
  FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
  WHERE conrelid = c.oid AND contype = 'c' AND pg_get_expr(conbin, conrelid) = '(' || quote_ident(attname) || ' IS NOT NULL)'`

	// userTypesQuery takes the query for a type's extension, and the condition for the type. The server's own have lower numbers.
	userTypesQuery = `SELECT n.nspname::text, t.typname::text, (t.typtype = 'e')::text,
  CASE WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod) END, (%s)::text
FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace WHERE t.oid >= 16384 AND %s ORDER BY t.oid`

	typeExtensionQuery = `SELECT extname FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
  WHERE d.classid = 'pg_type'::regclass AND d.objid = t.oid AND d.deptype = 'e'`

	viewUsesQuery = `SELECT DISTINCT r.ev_class::text, d.refobjid::text, a.attname::text
FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
LEFT JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
WHERE r.rulename = '_RETURN' AND r.ev_class >= 16384 AND d.refobjid <> r.ev_class ORDER BY 1, 2, 3`
)

type pathRow struct {
	Path []string
	User string
}

type reviewedTableRow struct {
	ID, Namespace, Name, Kind string
	ForcesRowSecurity         bool
	Bytes, Rows               int64
	Columns                   []struct {
		Name, Type         string
		NotNull, Generated bool
	}
	Indexes []string
	Checks  []scriptreview.NotNullCheck
}

type viewUseRow struct{ ViewID, TableID, Column string }

// Inspect takes one round trip.
func (r reviewer) Inspect(ctx context.Context, db session.Session, scope scriptreview.Scope, pace scriptreview.Pace) (
	*scriptreview.Catalog, error,
) {
	live, byID := &scriptreview.Catalog{}, map[string]*scriptreview.Table{}
	in := inspection{tables: map[string]*catalog.Table{}}
	reads := []session.Read{
		session.Into(pathQuery, func(row pathRow) error {
			if live.User = row.User; r.Namespace == "" {
				live.Path = row.Path
			}
			return nil
		}),
		session.Into(tablesInScope(scope), func(row reviewedTableRow) error {
			table := r.reviewedTable(row)
			byID[row.ID], in.tables[row.ID], live.Tables = table, table.Table, append(live.Tables, table)
			return nil
		}),
	}
	if scope.Everything {
		reads = append(reads,
			session.Collect(fmt.Sprintf(userTypesQuery, typeExtensionQuery, "(t.typtype <> 'b' OR t.typcategory <> 'A')"), &live.Types),
			session.Into(fmt.Sprintf(foreignKeysQuery, userNamespaces), in.addForeignKeyColumn),
			session.Into(viewUsesQuery, func(row viewUseRow) error {
				if table, view := byID[row.TableID], byID[row.ViewID]; table != nil && view != nil {
					table.UsedBy = append(table.UsedBy, scriptreview.ViewUse{View: view, Column: row.Column})
				}
				return nil
			}))
	} else if scope.Types {
		reads = append(reads, session.Collect(fmt.Sprintf(userTypesQuery, "NULL", "t.typtype IN ('e', 'd')"), &live.Types))
	}
	return live, session.ReadAll(ctx, undoing{db, append(r.repeatedPath(), r.limits(pace))}, reads...)
}

// repeatedPath sets the search path with which a script starts.
func (r reviewer) repeatedPath() []string {
	return scriptServer{Dialect: r.Dialect}.repeatSettings("SET LOCAL", nil)
}

func tablesInScope(scope scriptreview.Scope) string {
	array := func(names []string) string { return "ARRAY[" + sqltext.List(names, literal) + "]::name[]" }
	named, sized := "c.relname = ANY ("+array(scope.Tables)+")", "c.relname = ANY ("+array(scope.Sized)+")"
	indexes, checks := "NULL", cmp.Or(sqltext.If(scope.Checks, notNullChecksQuery), "NULL")
	if len(scope.Indexes) > 0 {
		indexed := " OR c.oid = ANY (" + fmt.Sprintf(indexedTables, array(scope.Indexes)) + ")"
		named, sized, indexes = named+indexed, sized+indexed, indexNamesQuery
	}
	wanted := "(" + named + ") AND n.nspname = ANY (" + array(scope.Namespaces) + " || current_schemas(false) || current_user)"
	if scope.Everything {
		wanted = "n.nspname IN (" + userNamespaces + ")"
	}
	return fmt.Sprintf(reviewedTablesQuery, cmp.Or(sqltext.If(scope.AllSizes, "true"), sized), indexes, checks, wanted)
}

func (r reviewer) reviewedTable(row reviewedTableRow) *scriptreview.Table {
	table := &scriptreview.Table{
		Table: &catalog.Table{
			Name:    catalog.Name{Namespace: row.Namespace, Name: row.Name},
			Details: pgTable{forcesRowSecurity: row.ForcesRowSecurity, partitioned: row.Kind == "p"},
		},
		Size: program.Size{Bytes: row.Bytes, Rows: max(row.Rows, 0)}, View: row.Kind == "v" || row.Kind == "m",
		UserTypes: map[string]string{}, NotNullChecks: row.Checks,
	}
	for _, column := range row.Columns {
		read := r.ReadType(sqlscan.PostgreSQL.List(column.Type))
		table.Columns = append(table.Columns,
			&catalog.Column{Name: column.Name, Type: read, Required: column.NotNull, Generated: column.Generated})
		if read.Raw || read.Name == "CITEXT" {
			table.UserTypes[column.Name] = column.Type
		}
	}
	for _, name := range row.Indexes {
		table.Indexes = append(table.Indexes, &catalog.Index{Name: name})
	}
	return table
}
