package scriptreview

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// with follows the statements of a WITH. They all see the rows as they were, so those that copy are followed first.
func (w *walk) with(c clause) {
	if len(w.statement) == maxTokens {
		w.cannotJudge("a very long WITH")
		return
	}
	c.skip("WITH", "RECURSIVE")
	var parts []clause
	for more := true; more; more = c.take(",") {
		c = c.after("AS")
		c.skip("NOT", "MATERIALIZED")
		if body := c.group(); !body.starts("SELECT") {
			parts = append(parts, body)
		}
		_, c = c.cut(",", "SELECT", "INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE")
	}
	parts = append(parts, c)
	for _, deletes := range []bool{false, true} {
		for _, part := range parts {
			if part.starts("DELETE") == deletes {
				w.follow(part)
			}
		}
	}
}

func (w *walk) insert(c clause) {
	// Any of these leaves out the rows that clash.
	skipsRows := w.statement.starts("REPLACE") || c.starts("OR IGNORE", "OR REPLACE") || c.has("IGNORE", "ON CONFLICT", "ON DUPLICATE")
	c.skip("OR", "IGNORE", "REPLACE", "ABORT", "FAIL", "ROLLBACK", "LOW_PRIORITY", "HIGH_PRIORITY")
	c.take("INTO")
	t := w.table(c.qualified())
	if t == nil {
		return
	}
	if c.take("AS") {
		c.name()
	}
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.Generated && w.syntax == sqlscan.SQLite })
	if c.starts("(") && !c.starts("( SELECT", "( WITH") {
		columns = nil
		for _, name := range c.group().names() {
			columns = append(columns, w.column(t, name))
		}
	}
	c.take("OVERRIDING SYSTEM VALUE", "OVERRIDING USER VALUE")
	query, _ := c.cut("RETURNING", "ON CONFLICT", "ON DUPLICATE")
	r := w.readQuery(query)
	if skipsRows {
		r.copyOf = nil
		for i := range r.rows {
			r.rows[i].whole = false
		}
	}
	w.fill(t, columns, r)
}

// update follows the values that are copied. Of those that are overwritten, it judges only a column that is set to NULL in every row.
func (w *walk) update(c clause) {
	c.skip("ONLY", "OR", "IGNORE", "REPLACE", "ABORT", "FAIL", "ROLLBACK", "LOW_PRIORITY")
	t := w.table(c.qualified())
	if t == nil {
		return
	}
	head, _ := c.cut("SET")
	joins := head.has("JOIN", ",")
	everyRow := !c.filters() && !joins && !c.has("FROM")
	if everyRow {
		w.operate(t, "updating every row", Operation{Kind: WriteAll})
	} else {
		w.operate(t, "updating it", Operation{Kind: WriteSome})
	}
	sources, targets := w.sources(w.statement), []*table{t}
	if joins {
		targets = sources
	}
	assignments, _ := c.after("SET").cut("FROM", "WHERE", "RETURNING", "ORDER BY", "LIMIT")
	// Every assignment reads the values from before the statement.
	var writes []func()
	for _, assignment := range assignments.items() {
		assigned, _ := assignment.cut("=")
		given := assignment.after("=")
		values := w.computedFrom(given, sources)
		for _, target := range w.mentioned(assigned, targets) {
			writes = append(writes, func() { w.assign(t, target, given, values, everyRow) })
		}
	}
	for _, write := range writes {
		write()
	}
}

func (w *walk) assign(t *table, target *column, given clause, values []value, everyRow bool) {
	if everyRow && len(given) == 1 && given.starts("NULL") {
		first := len(w.findings)
		w.discardValues(t, t, target, "clear column", "")
		w.markRowsOnly(first)
		target.erase()
		return
	}
	if target.filled = true; target.field != nil && isConstant(given) {
		target.field.erasures++
	}
	for _, v := range values {
		if len(given) == 1 && v.field.home != nil && w.same(given[0].Name(), v.field.home.Name) {
			v.using = nil
		}
		target.receive(v)
	}
}

// knownFunctions change no table, and neither do PostgreSQL's own that start with pg_.
var knownFunctions = strings.Fields(`SETVAL NEXTVAL CURRVAL COUNT MIN MAX SUM COALESCE CONCAT IF CAST EXISTS LENGTH NOW SLEEP VERSION
	DATABASE GET_LOCK RELEASE_LOCK LAST_INSERT_ID CURRENT_SETTING SET_CONFIG GENERATE_SERIES UNNEST`)

// selectList is for a SELECT, which matters if it makes a table or is there to call a function.
func (w *walk) selectList(c clause) {
	if into := c.after("INTO"); len(into) > 0 && w.postgres() {
		isTemporary := into.take("TEMPORARY", "TEMP")
		into.skip("UNLOGGED", "TABLE")
		name := into.qualified()
		if isTemporary {
			name.Namespace = temporary
		}
		if t := w.newTable(name); t != nil {
			w.fillNew(t, w.statement)
		}
		return
	}
	list, _ := c.cut("FROM")
	for _, item := range append(list.items(), c.after("FROM")) {
		name := item.qualified().Name
		if name != "" && item.starts("(") && !strings.HasPrefix(name, "pg_") && !slices.Contains(knownFunctions, strings.ToUpper(name)) {
			w.cannotJudge("the call of " + name)
			return
		}
	}
}
