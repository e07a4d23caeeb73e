package scriptreview

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

func (w *walk) alter(c clause) {
	c.take("ONLINE")
	if c.take("IGNORE") {
		w.cannotJudge("ALTER IGNORE TABLE")
	}
	switch {
	case c.take("TABLE", "FOREIGN TABLE"):
		c.skip("IF EXISTS", "ONLY")
		if t := w.table(c.qualified()); t != nil {
			if c.take("*", "NOWAIT"); c.take("WAIT") && len(c) > 0 {
				c = c[1:]
			}
			w.alterTable(t, c)
		}
	case c.take("TYPE", "DOMAIN"):
		w.alterType(c)
	case c.take("INDEX"):
		w.alterIndex(c)
	case c.take("SCHEMA"):
		if name := c.name(); c.take("RENAME TO") {
			w.renameSchema(name, c.name())
		}
	}
}

// alterTable does not go through the actions in their order, and neither does a server. What is dropped or changed is a
// column that the table had before the statement, under the name that it had then.
func (w *walk) alterTable(t *table, c clause) {
	if w.mysql() && !c.starts("RENAME TO", "RENAME AS") {
		w.operate(t, "altering it", Operation{Kind: AlterTable})
	}
	if w.mysql() && c.has("DROP PARTITION", "TRUNCATE PARTITION") {
		w.dropPartitions(t, c.after("DROP PARTITION", "TRUNCATE PARTITION"))
		return
	}
	actions := c.items()
	if slices.ContainsFunc(actions, func(action clause) bool { return !action.starts("VALIDATE", "ATTACH PARTITION", "SET (") }) {
		w.locked[t] = true
	}
	var renames []func()
	var additions, others []clause
	for _, action := range actions {
		if action.take("DROP") {
			w.dropFromTable(t, action)
		}
	}
	for _, action := range actions {
		switch {
		case action.take("ADD"):
			additions = append(additions, action)
		case action.starts("MODIFY", "CHANGE"):
			renames = append(renames, w.modifyColumn(t, action))
		case action.take("RENAME"):
			renames = append(renames, w.renameInTable(t, action))
		case action.take("CONVERT TO CHARACTER SET", "CONVERT TO CHARSET"):
			w.convertCharset(t, strings.ToLower(action.name()))
		default:
			others = append(others, action)
		}
	}
	for _, rename := range renames {
		rename()
	}
	w.addToTable(t, additions)
	for _, action := range others {
		w.otherAction(t, action)
	}
}

func (w *walk) dropFromTable(t *table, c clause) {
	switch {
	case c.take("CONSTRAINT"), w.mysql() && c.take("FOREIGN KEY", "CHECK"):
		c.take("IF EXISTS")
		w.dropConstraint(t, c.name())
	case w.mysql() && c.starts("PRIMARY KEY"):
		w.operate(t, "dropping the primary key", Operation{Kind: DropPrimaryKey})
	case w.mysql() && c.starts("SYSTEM VERSIONING"):
		w.cannotJudge("DROP SYSTEM VERSIONING")
	case w.mysql() && c.starts("INDEX", "KEY", "PERIOD FOR"):
	default:
		c.skip("COLUMN", "IF EXISTS")
		if column := w.column(t, c.name()); column != nil {
			w.operate(t, "dropping column "+column.Name, Operation{Kind: DropColumn})
			w.dropColumn(t, column, "", c.starts("CASCADE"))
		}
	}
}

// addToTable adds the columns before the constraints, which may be on them.
func (w *walk) addToTable(t *table, additions []clause) {
	for _, c := range additions {
		if w.isConstraint(c) {
			continue
		}
		c.take("COLUMN")
		mayExist, definitions := c.take("IF NOT EXISTS"), []clause{c}
		if c.starts("(") {
			definitions = c.group().items()
		}
		for _, definition := range definitions {
			w.addColumn(t, definition, mayExist)
		}
	}
	for _, c := range additions {
		if w.isConstraint(c) {
			w.addConstraint(t, c)
		}
	}
}

// renameInTable returns the rename, to be carried out once the statement's other actions have found their columns.
func (w *walk) renameInTable(t *table, c clause) func() {
	switch {
	case c.take("CONSTRAINT"):
		name := c.name()
		c.take("TO")
		w.renameConstraint(t, name, c.name())
	case w.mysql() && c.starts("INDEX", "KEY"):
	case c.take("TO", "AS"), w.mysql() && !c.starts("COLUMN"):
		name := c.qualified()
		if !w.mysql() {
			name.Namespace = t.name.Namespace
		}
		return func() { w.renameTable(t, name) }
	default:
		c.skip("COLUMN", "IF EXISTS")
		if column := w.column(t, c.name()); column != nil && c.take("TO") {
			return func() { column.rename(c.name()) }
		}
	}
	return func() {}
}

func (w *walk) otherAction(t *table, c clause) {
	switch {
	case c.take("ALTER"):
		w.alterColumn(t, c)
	case c.take("VALIDATE CONSTRAINT"):
		w.validateConstraint(t, c.name())
	case c.take("SET SCHEMA"):
		w.renameTable(t, catalog.Name{Namespace: c.name(), Name: t.name.Name})
	case c.take("ATTACH PARTITION"):
		if partition := w.table(c.qualified()); partition != nil {
			w.operate(partition, "attaching it as a partition", Operation{Kind: Attach})
			w.attach(t, partition)
		}
	case c.take("INHERIT"):
		if parent := w.table(c.qualified()); parent != nil {
			w.attach(parent, t)
		}
	case c.starts("SET TABLESPACE", "SET LOGGED", "SET UNLOGGED", "SET ACCESS METHOD", "ORDER BY"),
		c.has("PARTITION BY", "REMOVE PARTITIONING", "REORGANIZE PARTITION", "COALESCE PARTITION"):
		w.operate(t, "storing its rows anew", Operation{Kind: Rewrite})
	case c.starts("EXCHANGE PARTITION", "DISCARD"):
		w.cannotJudge(strings.ToUpper(c[0].Text))
	case w.mysql() && c.has("ENGINE"):
		engine := c.after("ENGINE")
		engine.take("=")
		if w.operate(t, "changing its engine", Operation{Kind: ChangeEngine, Clause: engine}); engine.starts("BLACKHOLE") {
			w.discardRows(t, "discard the rows of", "", selection{})
			t.empty()
		}
	}
}

// attach makes a table's rows a part of another's.
func (w *walk) attach(parent, child *table) {
	for _, s := range child.rows {
		parent.receive(share{origin: s.origin, attached: s.origin == child.origin, deletions: s.deletions})
		w.mayLose(s.origin.Name.Namespace)
	}
	for _, from := range child.columns {
		if to := w.column(parent, from.Name); to != nil {
			for _, v := range from.values {
				// No number of changes is less, so the values count as stranded: they are the only ones.
				to.receive(value{field: v.field, using: v.using, changes: -1})
			}
		}
	}
}

// renameTables is MySQL's RENAME TABLE, which goes from left to right.
func (w *walk) renameTables(c clause) {
	c.take("IF EXISTS")
	for _, item := range c.items() {
		if t, to := w.table(item.qualified()), item.after("TO"); t != nil {
			w.renameTable(t, to.qualified())
		}
	}
}

func (w *walk) renameTable(t *table, name catalog.Name) {
	w.setName(t, w.newName(name))
	w.fillVacancy(t)
}

func (w *walk) renameSchema(from, to string) {
	w.scope.Namespaces = append(w.scope.Namespaces, from)
	w.madeSchemas[from], w.madeSchemas[to] = false, w.madeSchemas[from]
	for _, t := range w.existing() {
		if t.name.Namespace == from {
			w.renameTable(t, catalog.Name{Namespace: to, Name: t.name.Name})
		}
	}
	for _, t := range slices.Collect(maps.Values(w.types)) {
		if t.name.Namespace == from {
			w.renameType(t, catalog.Name{Namespace: to, Name: t.name.Name})
		}
	}
}
