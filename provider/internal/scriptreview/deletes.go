package scriptreview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// maxNesting is how many foreign keys a count follows back. Beyond that, it takes any row that has a parent to go with it.
const maxNesting = 3

func (w *walk) truncate(c clause) {
	c.take("TABLE")
	var emptied []*table
	for _, item := range c.items() {
		only := item.take("ONLY")
		if t := w.table(item.qualified()); t != nil && !slices.Contains(emptied, t) {
			w.discardAll(t, "truncate table", "", only)
			emptied = append(emptied, t)
		}
	}
	if len(c) == 0 || !c[len(c)-1].Is("CASCADE") {
		return
	}
	for i := 0; i < len(emptied); i++ {
		w.scope.Everything = w.scope.Everything || emptied[i].origin != nil
		for _, key := range emptied[i].referrers {
			if key.exists() && !slices.Contains(emptied, key.child) {
				w.discardAll(key.child, "truncate table", " with "+w.label(emptied[i].name), false)
				emptied = append(emptied, key.child)
			}
		}
	}
}

// discardAll empties a table. With only, the rows of its child tables stay.
func (w *walk) discardAll(t *table, change, cause string, only bool) *finding {
	f := w.discardRows(t, change, cause, selection{before: sqltext.If(only, "ONLY ")})
	if only {
		t.thin()
	} else {
		t.empty()
	}
	return f
}

// delete judges only a DELETE of everything. One with a condition is taken to mean the rows that it picks.
func (w *walk) delete(c clause) {
	c.skip("LOW_PRIORITY", "QUICK", "IGNORE")
	// MySQL may name the tables to delete from before it says where they are.
	from := c.after("FROM")
	only := from.take("ONLY")
	t := w.table(from.qualified())
	if t == nil {
		return
	}
	if from.has("USING", "JOIN", ",") && !c.filters() {
		w.cannotJudge("a DELETE with a join")
	}
	head, _ := from.cut("RETURNING", "ORDER BY")
	switch {
	case c.filters(), head.has("USING", "JOIN", ","):
		w.operate(t, "deleting from it", Operation{Kind: WriteSome})
		for _, source := range w.sources(c) {
			// MySQL's DELETE may be from any table of its join.
			if source == t || w.mysql() {
				source.thin()
			}
		}
	case t.origin != nil && t.origin.View:
		w.cannotJudge("a DELETE from a view")
	case from.take("PARTITION"):
		w.dropPartitions(t, from.group())
	default:
		w.operate(t, "deleting every row", Operation{Kind: WriteAll})
		first := len(w.findings)
		w.discardAll(t, "delete every row of", "", only)
		w.cascadeDelete(t)
		w.markRowsOnly(first)
	}
}

// markRowsOnly marks the findings from a place on.
func (w *walk) markRowsOnly(first int) {
	for _, f := range w.findings[first:] {
		f.rowsOnly = true
	}
}

// cascade is the deletion of all of root's rows, with the tables that it reaches.
type cascade struct {
	*walk
	root    *table
	reached []*table
}

// cascadeDelete notes what ON DELETE CASCADE takes along when all of a table's rows are deleted.
func (w *walk) cascadeDelete(root *table) {
	if w.now.keysOff {
		return
	}
	c := cascade{w, root, []*table{root}}
	for i := 0; i < len(c.reached); i++ {
		w.scope.Everything = w.scope.Everything || c.reached[i].origin != nil
		for _, key := range c.reached[i].referrers {
			if key.cascades() && !slices.Contains(c.reached, key.child) {
				c.reached = append(c.reached, key.child)
			}
		}
	}
	cause := " with those of " + w.label(root.name)
	all := make([]bool, len(c.reached))
	for i, t := range c.reached[1:] {
		some := selection{stored: c.condition(t, true, nil), current: c.condition(t, false, nil)}
		w.discardRows(t, "delete rows of", cause, some)
		all[i+1] = some.current == ""
	}
	for i, t := range c.reached[1:] {
		if t.thin(); all[i+1] {
			t.empty()
		}
	}
	for _, key := range root.referrers {
		key.spent = key.spent || key.cascades()
		// References to rows that are gone are no loss. These are, since the rows live on in a copy.
		if key.exists() && key.child != root && strings.HasPrefix(key.onDelete, "SET") && len(root.copies) > 0 {
			for _, column := range key.columns {
				w.discardValues(key.child, key.child, column, "clear column", " with the rows of "+w.label(root.name))
			}
		}
	}
}

func (k *foreignKey) cascades() bool {
	unset := func(c *column) bool {
		return c.field == nil && len(c.values) == 0 && !c.filled && k.child.origin != nil
	}
	return k.exists() && k.onDelete == "CASCADE" && !k.spent && !slices.ContainsFunc(k.columns, unset)
}

// condition picks the rows of a table that the cascade deletes, and is empty for all of them. With stored, it is under the names
// that the database has now. path has the tables whose conditions it is a part of.
func (c cascade) condition(t *table, stored bool, path []*table) string {
	if t == c.root {
		return ""
	}
	var terms []string
	for _, key := range t.keys {
		if !key.cascades() || key.parent == t || !slices.Contains(c.reached, key.parent) || slices.Contains(path, key.parent) {
			continue
		}
		columns, known := c.columnNames(t, key.columns, stored)
		if !known {
			return ""
		}
		parents := ""
		references, known := c.columnNames(key.parent, key.references, stored)
		if known && len(references) == len(columns) && len(path) < maxNesting {
			parents = c.condition(key.parent, stored, append(path, t))
		}
		switch {
		case parents != "":
			from := key.parent.name
			if stored {
				from = key.parent.origin.Name
			}
			terms = append(terms, fmt.Sprintf("(%s) IN (SELECT %s FROM %s WHERE %s)",
				sqltext.List(columns, c.dialect.Quote), sqltext.List(references, c.dialect.Quote), c.sql(from), parents))
		case slices.ContainsFunc(key.columns, func(column *column) bool { return !column.Required }):
			terms = append(terms, strings.Join(sqltext.Each(columns, c.dialect.Present), " AND "))
		default:
			return ""
		}
	}
	return cmp.Or(strings.Join(terms, " OR "), "FALSE")
}

// columnNames reports false if the stored names are wanted, and the columns do not hold just what is stored under any.
func (c cascade) columnNames(t *table, columns []*column, stored bool) (names []string, known bool) {
	for _, column := range columns {
		switch {
		case !stored:
			names = append(names, column.Name)
		case column.field == nil || column.field.origin != t.origin || column.filled:
			return nil, false
		default:
			names = append(names, column.field.Name)
		}
	}
	return names, true
}
