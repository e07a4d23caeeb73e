package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

var _ history.Namespaced = Dialect{}

// FilledElsewhere goes by the first script that creates tables. Each of its schemas must have one,
// since a host such as Supabase fills some schemas of a database that is still empty.
func (d Dialect) FilledElsewhere(ctx context.Context, db session.Session, migrations []history.Migration) (bool, error) {
	for _, m := range migrations {
		var tests []string
		for _, namespace := range d.tableNamespaces(m.Script) {
			tests = append(tests, "EXISTS ("+tablesIn(namespace)+" AND "+usersTable+")")
		}
		if len(tests) > 0 {
			results, err := db.Query(ctx, "SELECT ("+strings.Join(tests, " AND ")+")::text")
			return err == nil && results[0][0][0] == "true", err
		}
	}
	return false, nil
}

// tableNamespaces has an expression for each schema in which a script creates a table that must be new.
func (d Dialect) tableNamespaces(script string) (namespaces []string) {
	for s := (scanner{text: strings.TrimPrefix(script, "\uFEFF")}); s.at < len(s.text); {
		head, namespace := s.statement().head, literal(d.home())
		switch {
		case !starts(head, "CREATE TABLE") || starts(head, "CREATE TABLE IF") || len(head) < 4:
			continue
		case head[3] == "." && head[2][0] == '"':
			namespace = literal(strings.ReplaceAll(head[2][1:len(head[2])-1], `""`, `"`))
		case head[3] == ".":
			namespace = literal(strings.ToLower(head[2]))
		case d.Namespace == "":
			namespace = "current_schema()"
		}
		if !slices.Contains(namespaces, namespace) {
			namespaces = append(namespaces, namespace)
		}
	}
	return namespaces
}
