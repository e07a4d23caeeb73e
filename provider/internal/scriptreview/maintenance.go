package scriptreview

import "strings"

// maintain is for the statements that keep a table's rows as they are, but may lock it.
func (w *walk) maintain(c clause) {
	verb := c[:1]
	c = c[1:]
	options := c.group()
	what, operation := "rewriting it with "+strings.ToUpper(verb[0].Text), Operation{Kind: Compact}
	switch {
	case c.has("CONCURRENTLY"), options.has("CONCURRENTLY"):
		return
	case verb.starts("VACUUM"):
		if w.postgres() && !c.starts("FULL") && !options.has("FULL") || c.has("INTO") {
			return
		}
		if c.skip("FULL", "FREEZE", "VERBOSE", "ANALYZE"); !w.postgres() {
			c = nil
		}
	case verb.starts("REINDEX"):
		if c.take("INDEX") {
			w.operateOnIndex(c.qualified(), "rebuilding", Reindex)
			return
		}
		if what, operation.Kind = "rebuilding its indexes", Reindex; c.starts("SCHEMA", "DATABASE") {
			c = nil
		}
	case verb.starts("REFRESH"):
		what, operation.Kind = "refreshing it", Refresh
	case verb.starts("LOCK"):
		if c.has("ACCESS SHARE", "ROW SHARE", "IN ROW EXCLUSIVE", "SHARE UPDATE") {
			return
		}
		what, operation.Kind = "locking it", Lock
	}
	c.skip("VERBOSE", "NO_WRITE_TO_BINLOG", "LOCAL", "MATERIALIZED VIEW", "TABLES", "TABLE", "ONLY")
	var tables []*table
	for _, item := range c.items() {
		tables = append(tables, w.table(item.qualified()))
	}
	if len(c) == 0 {
		w.scope.Everything, w.scope.AllSizes, w.needed = true, true, w.needed || !w.options.Empty
		tables = w.existing()
	}
	for _, t := range tables {
		if t != nil {
			w.operate(t, what, operation)
			w.locked[t] = true
		}
	}
}
