package scriptreview

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const (
	// temporary is the namespace of temporary tables, in every dialect.
	temporary = "pg_temp"
	// postgresNameLimit is the number of bytes to which PostgreSQL truncates a name.
	postgresNameLimit = 63
)

// key is the same for all the names that the server takes for one table.
func (w *walk) key(name catalog.Name) catalog.Name {
	switch {
	case w.postgres():
		name.Name = sqltext.Truncate(name.Name, postgresNameLimit)
	case w.foldsTables:
		name = catalog.Name{Namespace: strings.ToLower(name.Namespace), Name: strings.ToLower(name.Name)}
	}
	return name
}

// same compares the names of columns or constraints.
func (w *walk) same(a, b string) bool {
	if w.postgres() {
		return sqltext.Truncate(a, postgresNameLimit) == sqltext.Truncate(b, postgresNameLimit)
	}
	return strings.EqualFold(a, b)
}

// candidates are the objects that a name may mean, in the order in which the server looks for them.
func (w *walk) candidates(name catalog.Name) []catalog.Name {
	if name.Namespace != "" {
		return []catalog.Name{w.newName(name)}
	}
	all := []catalog.Name{{Namespace: temporary, Name: name.Name}}
	for _, namespace := range w.now.path {
		all = append(all, catalog.Name{Namespace: namespace, Name: name.Name})
	}
	return all
}

// newName is the full name of an object that is created under a name.
func (w *walk) newName(name catalog.Name) catalog.Name {
	switch {
	case name.Namespace == "" && len(w.now.path) > 0:
		name.Namespace = w.now.path[0]
	case w.syntax == sqlscan.SQLite && strings.EqualFold(name.Namespace, "temp"):
		name.Namespace = temporary
	}
	return name
}

// table finds a table. Without a database, one that the scripts know nothing of is taken to exist.
func (w *walk) table(name catalog.Name) *table {
	if name.Name == "" {
		return nil
	}
	for _, full := range w.candidates(name) {
		t, known := w.tables[w.key(full)]
		if t != nil {
			return t
		}
		if !known && w.offline && full.Namespace != temporary && !w.madeSchemas[full.Namespace] {
			return w.addOrigin(&Table{Table: &catalog.Table{Name: full}})
		}
	}
	return nil
}

func (w *walk) addTable(name catalog.Name) *table {
	t := &table{}
	w.all = append(w.all, t)
	w.setName(t, name)
	return t
}

func (w *walk) addOrigin(stored *Table) *table {
	t := w.addTable(stored.Name)
	t.origin = &origin{Table: stored, home: t}
	t.rows = []share{{origin: t.origin, whole: true}}
	return t
}

func (w *walk) setName(t *table, name catalog.Name) {
	if len(t.names) > 0 {
		w.tables[w.key(t.name)] = nil
	}
	t.name, t.names, w.tables[w.key(name)] = name, append(t.names, name), t
	w.scope.Namespaces, w.scope.Tables = append(w.scope.Namespaces, name.Namespace), append(w.scope.Tables, name.Name)
}

// existing lists the tables that have not been dropped.
func (w *walk) existing() []*table {
	return slices.DeleteFunc(slices.Clone(w.all), func(t *table) bool { return t.dropped })
}

// knownColumn finds a column that the database or the scripts have told of.
func (w *walk) knownColumn(t *table, name string) *column {
	for _, c := range t.columns {
		if w.same(c.Name, name) {
			return c
		}
	}
	return nil
}

// column finds a column. Without a database, a stored table is taken to have any.
func (w *walk) column(t *table, name string) *column {
	c := w.knownColumn(t, name)
	if c == nil && name != "" && w.offline && t.origin != nil {
		return t.addField(catalog.Column{Name: name})
	}
	return c
}

// columns returns nil if any is missing.
func (w *walk) columns(t *table, names []string) (all []*column) {
	for _, name := range names {
		all = append(all, w.column(t, name))
	}
	if slices.Contains(all, nil) {
		return nil
	}
	return all
}

// label is a table's name in messages and approvals.
func (w *walk) label(name catalog.Name) string {
	if name.Namespace == temporary || w.key(name).Namespace == w.key(catalog.Name{Namespace: w.home}).Namespace {
		return name.Name
	}
	return name.Namespace + "." + name.Name
}

// sql is a table's name in a query, which no search path can redirect.
func (w *walk) sql(name catalog.Name) string {
	if name.Namespace == temporary {
		return w.dialect.Quote(name.Name)
	}
	return w.dialect.Quote(name.Namespace) + "." + w.dialect.Quote(name.Name)
}
