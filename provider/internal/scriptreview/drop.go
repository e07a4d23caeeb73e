package scriptreview

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// keepData are the objects whose drop takes no table or stored column along, even with CASCADE.
var keepData = []string{"TRIGGER", "EVENT TRIGGER", "POLICY", "RULE", "SEQUENCE", "FUNCTION", "PROCEDURE", "ROUTINE", "FOREIGN TABLE"}

func (w *walk) drop(c clause) {
	cascades := len(c) > 0 && c[len(c)-1].Is("CASCADE") && w.postgres()
	each := func(drop func(catalog.Name)) {
		c.take("IF EXISTS")
		for _, item := range c.items() {
			drop(item.qualified())
		}
	}
	switch {
	case c.take("TEMPORARY TABLE", "TEMPORARY TABLES"):
		each(func(name catalog.Name) {
			w.dropTable(w.table(catalog.Name{Namespace: temporary, Name: name.Name}), "", false)
		})
	case c.take("TABLE", "TABLES"):
		each(func(name catalog.Name) { w.dropTable(w.table(name), "", cascades) })
	case c.take("INDEX"):
		w.dropIndexes(c)
	case c.take("VIEW", "MATERIALIZED VIEW"):
		each(func(name catalog.Name) { w.scriptedViews[name.Name] = true })
	case w.mysql() && c.take("DATABASE", "SCHEMA"), cascades && c.take("SCHEMA"):
		each(func(name catalog.Name) { w.dropSchema(name.Name) })
	case c.take("TYPE", "DOMAIN"):
		each(func(name catalog.Name) {
			dropped := w.userType(name)
			if cascades && dropped == nil {
				w.mayCascade(w.newName(name).Namespace)
			}
			if cascades {
				w.dropTypes(" with type "+name.Name, func(t *userType) bool { return t == dropped })
			} else if dropped != nil {
				delete(w.types, w.key(dropped.name))
			}
		})
	case cascades && c.take("EXTENSION"):
		each(func(name catalog.Name) {
			w.mayCascade(w.home)
			w.dropTypes(" with extension "+name.Name, func(t *userType) bool { return t.extension == name.Name })
		})
	case c.starts("OWNED", "DATABASE"), cascades && !c.starts(keepData...):
		w.cannotJudge("DROP " + strings.ToUpper(c[0].Text))
	}
}

// mayCascade notes that only the whole catalog can tell what goes with an object.
func (w *walk) mayCascade(namespace string) {
	w.scope.Everything, w.scope.Namespaces = true, append(w.scope.Namespaces, namespace)
	w.mayLose(namespace)
}

// dropTable takes nil for a table that does not exist.
func (w *walk) dropTable(t *table, cause string, cascades bool) {
	if t == nil {
		return
	}
	f := w.discardRows(t, "drop table", cause, selection{})
	// SQLite deletes a table's rows before it drops the table.
	if w.syntax == sqlscan.SQLite {
		w.cascadeDelete(t)
	}
	w.removeTable(t)
	if f != nil && t.origin != nil {
		w.leaveVacancy(t, f)
	}
	if cascades && f != nil && t.origin != nil {
		w.takeViews(f, t.origin.Table, "")
		if rowType := w.types[t.origin.Name]; rowType != nil {
			w.dropTypes(" with table "+w.label(t.name), func(other *userType) bool { return other == rowType })
		}
	}
}

func (w *walk) removeTable(t *table) {
	if t.dropped {
		return
	}
	t.dropped, w.tables[w.key(t.name)] = true, nil
	if t.origin != nil {
		t.origin.home = nil
	}
	for _, c := range t.columns {
		if c.field != nil {
			c.field.home = nil
		}
	}
}

func (w *walk) dropSchema(name string) {
	if !w.madeSchemas[name] {
		w.mayCascade(name)
	}
	cause := " with schema " + name
	for _, t := range w.existing() {
		if w.key(t.name).Namespace == w.key(catalog.Name{Namespace: name}).Namespace {
			w.dropTable(t, cause, w.postgres())
		}
	}
	w.dropTypes(cause, func(t *userType) bool { return t.name.Namespace == name })
}

// takeViews adds to a finding the views that CASCADE drops with a table, or with one column of it.
func (w *walk) takeViews(f *finding, used *Table, column string) {
	w.scope.Everything = true
	for _, use := range used.UsedBy {
		if (column == "" || use.Column == column) && !slices.Contains(f.views, use.View) {
			f.views = append(f.views, use.View)
			w.takeViews(f, use.View, "")
		}
	}
}

// dropPartitions is MySQL's DROP PARTITION and TRUNCATE PARTITION.
func (w *walk) dropPartitions(t *table, c clause) {
	c.take("IF EXISTS")
	if c.starts("ALL") {
		w.discardRows(t, "truncate table", "", selection{})
		t.empty()
		return
	}
	for _, name := range c.names() {
		w.discardRows(t, "empty partition "+name+" of", "", selection{after: " PARTITION (" + w.dialect.Quote(name) + ")"})
	}
	t.thin()
}
