package scriptreview

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// isConstraint tells a constraint or an index from a column, in CREATE TABLE and after ADD.
func (w *walk) isConstraint(c clause) bool {
	return c.starts("CONSTRAINT", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK", "EXCLUDE USING", "EXCLUDE (", "NOT NULL") ||
		w.mysql() && c.starts("INDEX", "KEY", "FULLTEXT", "SPATIAL", "PARTITION", "PERIOD FOR", "SYSTEM VERSIONING")
}

func (w *walk) addConstraint(t *table, c clause) {
	name := ""
	if c.take("CONSTRAINT") && !c.starts("PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK") {
		c.take("IF NOT EXISTS")
		name = c.name()
	}
	called, scans := sqltext.If(name != "", " "+name), !c.has("NOT VALID", "NOT ENFORCED")
	_, fromList := c.cut("(")
	list := fromList.group()
	switch {
	case c.starts("FOREIGN KEY"):
		if w.readForeignKey(t, name, list.names(), c); scans {
			w.operate(t, "checking foreign key"+called, Operation{Kind: AddForeignKey})
		}
	case c.starts("CHECK", "NOT NULL"):
		condition, column := list.unwrapped(), ""
		if c.take("NOT NULL") {
			column = c.name()
		} else if len(condition) == 4 && condition[1:].starts("IS NOT NULL") {
			column = condition.name()
		}
		if column != "" {
			t.checks = append(t.checks, &notNullCheck{name, w.column(t, column), scans})
		}
		if scans {
			w.operate(t, "checking constraint"+called, Operation{Kind: AddCheck})
		}
	// Without a list of columns, it takes over an index that exists.
	case len(list) > 0 && !c.starts("PARTITION", "PERIOD FOR"):
		w.operate(t, "building the index of constraint"+called, Operation{Kind: AddKey, Clause: c})
	}
}

// readForeignKey takes a clause that has the key's REFERENCES.
func (w *walk) readForeignKey(t *table, name string, columns []string, c clause) {
	c = c.after("REFERENCES")
	key := catalog.ForeignKey{Name: name, Columns: columns, Target: c.qualified()}
	key.References = c.group().names()
	for _, action := range []string{"CASCADE", "SET NULL", "SET DEFAULT"} {
		if c.has("ON DELETE " + action) {
			key.OnDelete = action
		}
	}
	if key.Name == "" && w.postgres() {
		key.Name = t.name.Name + "_" + strings.Join(columns, "_") + "_fkey"
	}
	w.addForeignKey(t, key)
}

func (w *walk) addForeignKey(child *table, stored catalog.ForeignKey) {
	if stored.Target.Namespace == "" && w.mysql() {
		stored.Target.Namespace = child.name.Namespace
	}
	parent, columns := w.table(stored.Target), w.columns(child, stored.Columns)
	if parent == nil || columns == nil {
		return
	}
	key := &foreignKey{
		name: stored.Name, child: child, parent: parent, columns: columns, references: w.columns(parent, stored.References),
		onDelete: stored.OnDelete,
	}
	child.keys, parent.referrers = append(child.keys, key), append(parent.referrers, key)
}

func (w *walk) dropConstraint(t *table, name string) {
	for _, key := range t.keys {
		key.dropped = key.dropped || w.same(key.name, name)
	}
	t.checks = slices.DeleteFunc(t.checks, func(check *notNullCheck) bool { return w.same(check.name, name) })
}

func (w *walk) renameConstraint(t *table, name, to string) {
	for _, key := range t.keys {
		if w.same(key.name, name) {
			key.name = to
		}
	}
	for _, check := range t.checks {
		if w.same(check.name, name) {
			check.name = to
		}
	}
}

func (w *walk) validateConstraint(t *table, name string) {
	for _, check := range t.checks {
		check.valid = check.valid || w.same(check.name, name)
	}
	w.operate(t, "validating constraint "+name, Operation{Kind: Validate})
}

func (w *walk) setNotNull(t *table, c *column) {
	w.scope.Checks = w.scope.Checks || t.origin != nil
	if !c.Required && !slices.ContainsFunc(t.checks, func(check *notNullCheck) bool { return check.column == c && check.valid }) {
		w.operate(t, "making "+c.Name+" required", Operation{Kind: SetNotNull})
	}
	c.Required = true
}
