package scriptreview

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// origin is a table as the database has it now, before any script has run.
type origin struct {
	*Table
	// home is the table in which its rows belong, and nil once that has been dropped.
	home *table
	// deletions counts the statements so far that delete from there.
	deletions int
}

// field is a column as the database has it now.
type field struct {
	catalog.Column
	origin *origin
	home   *column
	// erasures counts the statements so far that put a constant in place of its values.
	erasures int
}

// table is a table as the statements so far have left it.
type table struct {
	name catalog.Name
	// names are all that it has had.
	names []catalog.Name
	// origin is nil for a table that the scripts made, unless that has taken a stored table's place.
	origin  *origin
	rows    []share
	columns []*column
	// keys are its foreign keys, and referrers are those that point to it.
	keys, referrers []*foreignKey
	checks          []*notNullCheck
	// copies are the tables that were given every one of its rows.
	copies  []*table
	dropped bool
}

// share is stored rows that a table holds.
type share struct {
	origin *origin
	// whole says that it is all of them, and attached that they are in a partition or child, and so are no copy.
	whole, attached bool
	// deletions is the origin's number when they were copied.
	deletions int
}

// stranded reports whether some of the rows may be left only in their copy.
func (s share) stranded() bool {
	return s.attached || s.origin.home == nil || s.origin.deletions > s.deletions
}

// column is a column as the statements so far have left it.
type column struct {
	catalog.Column
	names    []string
	userType *userType
	// field is nil for a column that the scripts made, unless that has taken a stored column's place.
	field  *field
	values []value
	// filled says that the scripts have given it values of their own.
	filled, dropped bool
}

// value is stored values that a column holds, or has been computed from.
type value struct {
	field *field
	// whole says that every row has its own, either as it is stored or through one expression.
	whole bool
	using *expression
	// changes is the field's number when they were copied.
	changes int
}

func (f *field) changes() int { return f.erasures + f.origin.deletions }

func (v value) stranded() bool { return v.field.home == nil || v.field.changes() > v.changes }

func (t *table) receive(s share) {
	if !slices.ContainsFunc(t.rows, func(held share) bool { return held.origin == s.origin && (held.whole || !s.whole) }) {
		t.rows = append(t.rows, s)
	}
}

func (c *column) receive(v value) {
	if !slices.ContainsFunc(c.values, func(held value) bool { return held.field == v.field && (held.whole || !v.whole) }) {
		c.values = append(c.values, v)
	}
}

// thin takes note that some of a table's rows are deleted.
func (t *table) thin() {
	if t.origin != nil {
		t.origin.deletions++
		return
	}
	for i := range t.rows {
		t.rows[i].whole = false
	}
}

// empty takes note that all of them are.
func (t *table) empty() {
	t.thin()
	t.rows = nil
	for _, c := range t.columns {
		c.values = nil
	}
}

func (t *table) addColumn(definition catalog.Column) *column {
	c := &column{Column: definition, names: []string{definition.Name}}
	t.columns = append(t.columns, c)
	return c
}

// addField adds a column that the database has.
func (t *table) addField(stored catalog.Column) *column {
	c := t.addColumn(stored)
	if c.field = (&field{Column: stored, origin: t.origin, home: c}); len(t.rows) > 0 {
		c.values = []value{{field: c.field, whole: true}}
	}
	return c
}

func (t *table) removeColumn(c *column) {
	if c.dropped = true; c.field != nil {
		c.field.home = nil
	}
	t.columns = slices.DeleteFunc(t.columns, func(other *column) bool { return other == c })
}

func (c *column) rename(name string) { c.Name, c.names = name, append(c.names, name) }

// foreignKey has no references if it names none, and so points to the primary key.
type foreignKey struct {
	name                string
	child, parent       *table
	columns, references []*column
	onDelete            string
	// spent says that all the rows which it ties to its parent have been deleted.
	dropped, spent bool
}

func (k *foreignKey) exists() bool {
	return !k.dropped && !k.child.dropped && !slices.ContainsFunc(k.columns, func(c *column) bool { return c.dropped })
}

// notNullCheck spares SET NOT NULL its scan, once it is valid.
type notNullCheck struct {
	name   string
	column *column
	valid  bool
}
