package scriptreview

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// output is a column of a query's result.
type output struct {
	catalog.Column
	values []value
}

// result is what a query reads. copyOf is set if it gives every row of one table, and nothing else.
type result struct {
	outputs []output
	rows    []share
	sources []*table
	copyOf  *table
}

// sources lists the tables that a statement reads or writes, in its subqueries too.
func (w *walk) sources(c clause) (found []*table) {
	inFrom := false
	for i, token := range c {
		if token.Is("SELECT", "WHERE", "SET", "GROUP", "ORDER", "RETURNING", "(") {
			inFrom = false
		}
		// TABLE is also a query, short for SELECT * FROM.
		isQuery := token.Is("TABLE") && i > 0 && (c[i-1].Is("AS") || c.starts("INSERT", "REPLACE", "WITH"))
		if isQuery || token.Is("FROM", "JOIN", "USING", "UPDATE") || inFrom && token.Is(",") {
			rest := c[i+1:]
			rest.skip("ONLY", "LOW_PRIORITY", "IGNORE")
			if t := w.table(rest.qualified()); t != nil && !slices.Contains(found, t) {
				found = append(found, t)
			}
			inFrom = true
		}
	}
	return found
}

// readQuery errs on the side of a value's being copied, and against its being copied whole.
func (w *walk) readQuery(c clause) (r result) {
	r.sources = w.sources(w.statement)
	items, from := w.selected(c.unwrapped())
	if only := w.table(from.qualified()); only != nil && len(r.sources) == 1 && !w.statement.starts("WITH") && readsAll(from) {
		r.copyOf = only
	}
	for _, item := range items {
		r.outputs = append(r.outputs, w.readItem(item, r)...)
	}
	for _, t := range r.sources {
		for _, s := range t.rows {
			drawn := slices.ContainsFunc(r.outputs, func(o output) bool {
				return slices.ContainsFunc(o.values, func(v value) bool { return v.field.origin == s.origin })
			})
			if s.origin == t.origin || s.attached {
				s.deletions = s.origin.deletions
			}
			if drawn || r.copyOf != nil || w.offline {
				r.rows = append(r.rows, share{origin: s.origin, whole: s.whole && r.copyOf != nil, deletions: s.deletions})
			}
			w.mayLose(s.origin.Name.Namespace)
		}
	}
	return r
}

// selected divides a query into its select list and what follows FROM. The latter is empty unless each row there gives one row.
func (w *walk) selected(c clause) (items []clause, from clause) {
	if c.take("TABLE") {
		return []clause{w.syntax.List("*")}, c
	}
	simple := c.starts("SELECT")
	c = c.after("SELECT")
	c.take("ALL")
	if c.take("DISTINCT ON") {
		simple, _ = false, c.group()
	}
	simple = !c.take("DISTINCT", "DISTINCTROW") && simple
	list, _ := c.cut("FROM", "INTO")
	if simple {
		from = c.after("FROM")
	}
	return list.items(), from
}

// readsAll reports whether what follows a table's name in a query leaves every row in.
func readsAll(c clause) bool {
	alias, rest := c.cut("WHERE", "ORDER BY")
	alias.take("AS")
	return len(alias) <= 1 && !rest.filters() && !rest.has("GROUP", "HAVING", "OFFSET", "FETCH", "UNION", "EXCEPT", "INTERSECT", "ON")
}

func (w *walk) readItem(c clause, r result) (outputs []output) {
	last := len(c) - 1
	if last >= 0 && c[last].Is("*") {
		for _, t := range r.sources {
			for _, column := range t.columns {
				outputs = append(outputs, output{column.Column, column.copied(r.copyOf != nil, nil)})
			}
		}
		return outputs
	}
	var o output
	if last >= 0 && c[last].IsName() {
		o.Name = c[last].Name()
	}
	c, _ = c.cut("AS")
	columns := w.mentioned(c, r.sources)
	if len(columns) != 1 {
		o.values = w.computedFrom(c, r.sources)
		return []output{o}
	}
	using := &expression{slices.Clone(c), columns[0].Name}
	if bare := c.unwrapped(); bare.qualified().Name != "" && len(bare) == 0 {
		using, o.Type, o.Collation = nil, columns[0].Type, columns[0].Collation
	}
	o.values = columns[0].copied(r.copyOf != nil, using)
	return []output{o}
}

// computedFrom lists the values that an expression may depend on. A name that is no column may be a subquery's alias for any.
func (w *walk) computedFrom(c clause, sources []*table) (values []value) {
	columns := w.mentioned(c, sources)
	if bare := c.unwrapped(); len(columns) == 0 && !isConstant(c) && bare.qualified().Name != "" && len(bare) == 0 {
		columns = w.mentioned(w.statement, sources)
	}
	for _, column := range columns {
		values = append(values, column.copied(false, computed)...)
	}
	return values
}

func isConstant(c clause) bool {
	return !slices.ContainsFunc(c, func(token sqlscan.Token) bool {
		return token.IsName() && !token.Is("NULL", "TRUE", "FALSE", "DEFAULT", "CURRENT_TIMESTAMP", "CURRENT_DATE")
	})
}

// copied is a column's values as another column would have them.
func (c *column) copied(whole bool, using *expression) (values []value) {
	for _, v := range c.values {
		if v.field == c.field {
			v.changes = v.field.changes()
		}
		if using != nil && v.using != nil {
			v.using = computed
		} else if using != nil {
			v.using = using
		}
		v.whole = v.whole && whole
		values = append(values, v)
	}
	return values
}

// fill puts a query's result into a table. columns may have nil for one that is not known.
func (w *walk) fill(t *table, columns []*column, r result) {
	for _, s := range r.rows {
		t.receive(s)
	}
	for i, c := range columns[:min(len(columns), len(r.outputs))] {
		if c == nil {
			continue
		}
		c.filled = c.filled || t.origin != nil
		for _, v := range r.outputs[i].values {
			c.receive(v)
		}
	}
	for _, source := range r.sources {
		if source != t {
			w.operate(source, "copying its rows", Operation{Kind: Copy})
		}
	}
	if r.copyOf != nil && r.copyOf != t {
		r.copyOf.copies = append(r.copyOf.copies, t)
		w.fillVacancy(t)
	}
}

// fillNew is for a table that is made from a query, and takes the columns that it lacks from there.
func (w *walk) fillNew(t *table, query clause) {
	r, declared := w.readQuery(query), len(t.columns)
	columns := make([]*column, len(r.outputs))
	for i, o := range r.outputs {
		if i < declared && !w.mysql() {
			columns[i] = t.columns[i]
			columns[i].Type = o.Type
		} else if columns[i] = w.knownColumn(t, o.Name); columns[i] == nil {
			columns[i] = t.addColumn(catalog.Column{Name: o.Name, Type: o.Type, Collation: o.Collation})
		}
	}
	w.fill(t, columns, r)
}
