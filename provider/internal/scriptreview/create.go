package scriptreview

import (
	"cmp"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

func (w *walk) create(c clause) {
	replaces := c.take("OR REPLACE")
	c.skip("GLOBAL", "LOCAL", "UNLOGGED", "VIRTUAL")
	isTemporary := c.take("TEMPORARY", "TEMP")
	switch {
	case c.take("TABLE"):
		w.createTable(c, isTemporary, replaces)
	case c.starts("INDEX", "UNIQUE INDEX", "FULLTEXT", "SPATIAL"):
		w.createIndex(c)
	case c.take("SCHEMA") && w.postgres():
		if !c.starts("IF NOT EXISTS", "AUTHORIZATION") {
			w.madeSchemas[c.name()] = true
		}
	case c.take("TYPE"):
		w.createType(c, false)
	case c.take("DOMAIN"):
		w.createType(c, true)
	case c.take("VIEW", "MATERIALIZED VIEW", "RECURSIVE VIEW"):
		c.take("IF NOT EXISTS")
		w.scriptedViews[c.qualified().Name] = true
	}
}

func (w *walk) createTable(c clause, isTemporary, replaces bool) {
	mayExist := c.take("IF NOT EXISTS")
	name := c.qualified()
	if isTemporary {
		name.Namespace = temporary
	}
	if mayExist || replaces {
		if existing := w.table(name); existing != nil && replaces {
			w.dropTable(existing, "", false)
		} else if existing != nil {
			return
		}
	}
	t := w.newTable(name)
	if t == nil {
		return
	}
	if c.has("ON COMMIT DROP") {
		w.untilCommit = append(w.untilCommit, t)
	}
	var items []clause
	if c.starts("LIKE") {
		items = []clause{c}
	} else if !c.starts("( SELECT") {
		items = c.group().items()
	}
	var constraints []clause
	for _, item := range items {
		if w.isConstraint(item) {
			constraints = append(constraints, item)
		} else if item.take("LIKE") {
			w.copyColumns(t, w.table(item.qualified()))
		} else {
			w.defineColumn(t, item)
		}
	}
	for _, constraint := range constraints {
		w.addConstraint(t, constraint)
	}
	if _, query := c.cut("SELECT", "( SELECT", "AS WITH", "AS TABLE"); len(query) > 0 && !c.has("WITH NO DATA") {
		query.take("AS")
		query, _ = query.cut("WITH DATA")
		w.fillNew(t, query)
	}
}

// newTable returns nil if the name is taken, so that the statement will fail.
func (w *walk) newTable(name catalog.Name) *table {
	if name = w.newName(name); name.Name == "" || w.tables[w.key(name)] != nil {
		return nil
	}
	return w.addTable(name)
}

func (w *walk) copyColumns(t, from *table) {
	if from == nil {
		return
	}
	for _, c := range from.columns {
		t.addColumn(c.Column).userType = c.userType
	}
}

// afterType are the words that end a column's type.
var afterType = []string{
	"NOT", "NULL", "DEFAULT", "PRIMARY", "UNIQUE", "KEY", "REFERENCES", "CHECK", "CONSTRAINT", "COLLATE", "CHARACTER SET", "CHARSET",
	"GENERATED", "AS", "AUTO_INCREMENT", "ON", "USING", "COMMENT", "FIRST", "AFTER", "STORAGE", "COMPRESSION", "COMPRESSED",
	"COLUMN_FORMAT", "INVISIBLE", "VISIBLE", "SRID",
}

// readDefinition reads what follows a column's name, and also returns the part after its type.
func (w *walk) readDefinition(name string, c clause) (definition catalog.Column, named *userType, rest clause) {
	// Only SQLite lets a column go without a type. Elsewhere a type may have a name such as "comment".
	first := min(len(c), 1)
	if w.syntax == sqlscan.SQLite {
		first = 0
	}
	end := first + c[first:].index(afterType...)
	rest = c[end:]
	definition = catalog.Column{
		Name: name, Required: rest.has("NOT NULL", "PRIMARY KEY"), Generated: rest.has("AS ("),
		Autoincrement: rest.has("AUTO_INCREMENT", "AS IDENTITY") ||
			c.starts("SERIAL", "BIGSERIAL", "SMALLSERIAL", "SERIAL2", "SERIAL4", "SERIAL8"),
	}
	if w.mysql() {
		collation, charset := rest.after("COLLATE"), rest.after("CHARACTER SET", "CHARSET")
		definition.Collation = strings.ToLower(cmp.Or(collation.name(), charset.name()))
	}
	definition.Type, named = w.readType(c[:end])
	return definition, named, rest
}

// defineColumn adds a column, and also returns the part of its definition after the type.
func (w *walk) defineColumn(t *table, c clause) (*column, clause) {
	name := c.name()
	definition, named, rest := w.readDefinition(name, c)
	added := t.addColumn(definition)
	added.userType, added.filled = named, rest.has("DEFAULT")
	// MySQL ignores a REFERENCES in a column's definition, but MariaDB does not.
	if rest.has("REFERENCES") {
		constraint := rest.after("CONSTRAINT")
		w.readForeignKey(t, constraint.name(), []string{name}, rest)
	}
	return added, rest
}
