package scriptreview

import (
	"cmp"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

func (w *walk) addColumn(t *table, definition clause, mayExist bool) {
	head := definition
	name := head.name()
	if w.knownColumn(t, name) != nil {
		return
	}
	added, rest := w.defineColumn(t, definition)
	w.operate(t, "adding column "+name, Operation{Kind: AddColumn, To: added.Column, Clause: rest})
	if mayExist && w.offline && t.origin != nil {
		t.removeColumn(added)
		t.addField(catalog.Column{Name: name})
	}
}

func (w *walk) dropColumn(t *table, c *column, cause string, cascades bool) {
	if f := w.discardValues(t, t, c, "drop column", cause); f != nil {
		if w.options.Guard {
			f.stall = w.stallMessage(t, "unless it is approved, dropping column "+c.Name, Operation{Kind: Recount})
		}
		if cascades && c.field != nil {
			w.takeViews(f, c.field.origin.Table, c.field.Name)
		}
	}
	t.removeColumn(c)
}

// alterColumn is for the actions that start with ALTER.
func (w *walk) alterColumn(t *table, c clause) {
	c.take("COLUMN")
	name := c.name()
	if !c.starts("TYPE", "SET DATA TYPE", "SET NOT NULL", "DROP NOT NULL", "SET EXPRESSION") {
		return
	}
	switch column := w.column(t, name); {
	case column == nil:
	case c.take("TYPE", "SET DATA TYPE"):
		to, named, rest := w.readDefinition(column.Name, c)
		to.Required = column.Required
		var using *expression
		if rest.has("USING") {
			using = &expression{rest.after("USING"), column.Name}
		}
		w.redefine(t, column, to, using)
		column.userType = named
	case c.starts("SET NOT NULL"):
		w.setNotNull(t, column)
	case c.starts("DROP NOT NULL"):
		column.Required = false
	default:
		w.operate(t, "computing column "+name+" anew", Operation{Kind: Rewrite})
	}
}

// modifyColumn is MySQL's MODIFY and CHANGE. It returns the rename, as renameInTable does.
func (w *walk) modifyColumn(t *table, c clause) func() {
	renames := c.starts("CHANGE")
	c.skip("MODIFY", "CHANGE")
	c.skip("COLUMN", "IF EXISTS")
	column := w.column(t, c.name())
	if column == nil {
		return func() {}
	}
	name := column.Name
	if renames {
		name = c.name()
	}
	to, _, _ := w.readDefinition(column.Name, c)
	w.redefine(t, column, to, nil)
	return func() { column.rename(name) }
}

// redefine gives a column another type. using may be nil.
func (w *walk) redefine(t *table, c *column, to catalog.Column, using *expression) {
	onlyCasts := w.onlyCasts(using, to.Type)
	w.operate(t, "changing the type of "+c.Name, Operation{Kind: ChangeType, From: c.Column, To: to, Computes: !onlyCasts})
	if to.Generated && !c.Generated || using != nil && !slices.Contains(w.mentioned(using.tokens, []*table{t}), c) {
		w.discardValues(t, t, c, "remake column", "")
		c.erase()
	} else {
		w.alterValues(t, t, c, to, using)
	}
	for i := range c.values {
		if !onlyCasts {
			c.values[i].using = computed
		}
	}
	to.Collation = cmp.Or(to.Collation, c.Collation)
	c.Column = to
}

// erase takes note that every value of a column is replaced.
func (c *column) erase() {
	if c.values = nil; c.field != nil {
		c.field.erasures++
	}
}

// convertCharset is MySQL's CONVERT TO CHARACTER SET.
func (w *walk) convertCharset(t *table, charset string) {
	w.operate(t, "converting it to "+charset, Operation{Kind: Rewrite})
	if t.origin != nil {
		w.mayLose(t.origin.Name.Namespace)
	}
	for _, c := range t.columns {
		if to := c.Column; to.Collation != "" {
			to.Collation = charset
			w.alterValues(t, t, c, to, nil)
			c.Column = to
		}
	}
}
