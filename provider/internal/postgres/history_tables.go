package postgres

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// resetSession undoes a script's change of role or of encoding, for one transaction.
var resetSession = []string{
	"SET LOCAL session_authorization TO DEFAULT", "SET LOCAL role TO DEFAULT", "SET LOCAL client_encoding TO 'UTF8'",
}

// Describe implements history.Tables.
func (s scriptServer) Describe(context.Context, session.Session) (history.Database, error) {
	return history.Database{
		Syntax: sqlscan.PostgreSQL, Schema: s.home(), SchemaAssumed: s.Namespace == "", Quote: quote, Literal: literal,
		ResetSession: resetSession, Relock: s.relock,
	}, nil
}

// anyTable is a condition that says whether some table c, in its schema n, meets another.
func anyTable(condition string) string {
	return "EXISTS (SELECT FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace " +
		"WHERE c.relkind IN ('r', 'p') AND " + condition + ")"
}

// HasTable implements history.Tables.
func (scriptServer) HasTable(ctx context.Context, db session.Session, table catalog.Name) (bool, error) {
	named := "n.nspname = " + literal(table.Namespace) + " AND c.relname = " + literal(table.Name)
	found, err := valueAfter(ctx, db, resetSession, "SELECT "+anyTable(named)+"::text")
	return found == "true", err
}

// HasUserTables looks in the URL's schema, and in those where the first migration that creates tables puts them. Each of the
// latter must have a table, since a host such as Supabase fills some schemas of a database that is otherwise empty.
// It counts neither an extension's tables nor another schema's history.
func (s scriptServer) HasUserTables(ctx context.Context, db session.Session, except catalog.Name) (bool, error) {
	hasTables := func(schema string) string {
		return anyTable("n.nspname = " + schema + " AND c.relname <> " + literal(except.Name) +
			" AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')")
	}
	condition := hasTables(literal(s.home()))
	var inEach []string
	for _, schema := range s.firstSchemas() {
		inEach = append(inEach, hasTables(schema))
	}
	if len(inEach) > 0 {
		condition += " OR " + strings.Join(inEach, " AND ")
	}
	found, err := session.SelectValue(ctx, db, "SELECT ("+condition+")::text")
	return found == "true", err
}

// firstSchemas returns a SQL expression for each schema that gets a table from the first migration that creates any.
func (s scriptServer) firstSchemas() (schemas []string) {
	for _, m := range s.migrations {
		for namespace := range s.tableNamespaces(m.Script) {
			schema := literal(namespace)
			if namespace == "" && s.Namespace == "" {
				schema = "current_schema()"
			} else if namespace == "" {
				schema = literal(s.Namespace)
			}
			if !slices.Contains(schemas, schema) {
				schemas = append(schemas, schema)
			}
		}
		if len(schemas) > 0 {
			break
		}
	}
	return schemas
}

// CreateTable also makes the table's schema, and the URL's. It looks first, because even IF NOT EXISTS needs the privilege to create one.
func (s scriptServer) CreateTable(ctx context.Context, db session.Session, table history.Table) error {
	needed := slices.Compact([]string{cmp.Or(s.Namespace, table.Name.Namespace), table.Name.Namespace})
	found, err := db.Query(ctx, "SELECT nspname::text FROM pg_catalog.pg_namespace WHERE nspname IN ("+sqltext.List(needed, literal)+")")
	if err != nil {
		return err
	}
	var statements []string
	for _, schema := range needed {
		if !slices.Contains(found[0].Values(), sqltext.Truncate(schema, nameLimit)) {
			statements = append(statements, "CREATE SCHEMA "+quote(schema))
		}
	}
	return db.Exec(ctx, append(statements, table.Create...)...)
}

// AwaitWriters takes a lock that conflicts with every writer's.
func (scriptServer) AwaitWriters(ctx context.Context, db session.Session, table catalog.Name) error {
	return db.Exec(ctx, append(slices.Clip(resetSession), "LOCK TABLE "+qualified(table)+" IN SHARE MODE")...)
}

// tableNamespaces yields the schema of each table that a script creates without IF NOT EXISTS. It is empty where none is named.
func (d Dialect) tableNamespaces(script string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !sqlscan.Mentions(script, "create") {
			return
		}
		for s := d.split(script, catalog.Name{}); ; {
			// A script that cannot be split is refused later, before it runs.
			_, head, err := s.read()
			if err != nil {
				return
			}
			if len(head) < 4 || !sqlscan.Starts(head, "CREATE TABLE") || head[2].Is("IF") {
				continue
			}
			namespace := ""
			if head[3].Is(".") {
				namespace = head[2].Name()
			}
			if !yield(namespace) {
				return
			}
		}
	}
}
