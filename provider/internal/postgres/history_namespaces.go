package postgres

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

var _ history.Namespaced = Dialect{}

// ForFolder locks the history's schema too.
func (d Dialect) ForFolder(migrations []history.Migration) history.Dialect {
	namespaces := []string{d.home()}
	for _, m := range migrations {
		for namespace := range d.tableNamespaces(m.Script) {
			if namespace != "" && !slices.Contains(namespaces, namespace) {
				namespaces = append(namespaces, namespace)
			}
		}
	}
	return d.managing(namespaces)
}

// FilledElsewhere goes by the first script that creates tables. Each of its schemas must have one,
// since a host such as Supabase fills some schemas of a database that is still empty.
func (d Dialect) FilledElsewhere(ctx context.Context, db session.Session, migrations []history.Migration) (bool, error) {
	for _, m := range migrations {
		var tests []string
		for namespace := range d.tableNamespaces(m.Script) {
			name := literal(namespace)
			if namespace == "" && d.Namespace == "" {
				name = "current_schema()"
			} else if namespace == "" {
				name = literal(d.Namespace)
			}
			if test := "EXISTS (" + tablesIn(name) + " AND " + usersTable + ")"; !slices.Contains(tests, test) {
				tests = append(tests, test)
			}
		}
		if len(tests) > 0 {
			results, err := db.Query(ctx, "SELECT ("+strings.Join(tests, " AND ")+")::text")
			return err == nil && results[0][0][0] == "true", err
		}
	}
	return false, nil
}

// tableNamespaces yields the schema of each table that a script creates and that must be new, or nothing where it names none.
func (d Dialect) tableNamespaces(script string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !sqlscan.Mentions(script, "create") {
			return
		}
		for s := d.split(script); ; {
			// A script that cannot be split is refused before it runs.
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
