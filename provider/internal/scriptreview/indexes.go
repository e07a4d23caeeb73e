package scriptreview

import (
	"cmp"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

func (w *walk) createIndex(definition clause) {
	c := definition.after("INDEX")
	concurrently := c.take("CONCURRENTLY")
	mayExist := c.take("IF NOT EXISTS")
	head, _ := c.cut("ON")
	name, on := head.qualified().Name, c.after("ON")
	// An index on only a partitioned table itself is empty.
	only := on.take("ONLY")
	t := w.table(on.qualified())
	if t == nil {
		return
	}
	key := w.key(catalog.Name{Namespace: t.name.Namespace, Name: name})
	if mayExist && t.origin != nil {
		w.scope.Indexes = append(w.scope.Indexes, name)
	}
	if mayExist && w.indexes[key] == t {
		return
	}
	w.indexes[key] = t
	if w.mysql() {
		w.operate(t, "altering it", Operation{Kind: AlterTable})
	}
	if !concurrently && !only {
		w.operate(t, "building "+cmp.Or(sqltext.If(name != "", "index "+name), "an index"), Operation{Kind: BuildIndex, Clause: definition})
		w.locked[t] = true
	}
}

// index finds an index's table and full name. Without a database, it notes that the index is to be asked for.
func (w *walk) index(name catalog.Name) (*table, catalog.Name) {
	for _, full := range w.candidates(name) {
		if t := w.indexes[w.key(full)]; t != nil {
			return t, w.key(full)
		}
	}
	w.scope.Indexes, w.scope.Namespaces = append(w.scope.Indexes, name.Name), append(w.scope.Namespaces, w.newName(name).Namespace)
	return nil, catalog.Name{}
}

// operateOnIndex is operate for a statement that names only an index.
func (w *walk) operateOnIndex(name catalog.Name, what string, kind OperationKind) {
	t, _ := w.index(name)
	if t == nil {
		w.needed = w.needed || !w.knownEmpty(w.newName(name).Namespace)
		return
	}
	w.operate(t, what+" index "+name.Name, Operation{Kind: kind})
	w.locked[t] = true
}

func (w *walk) dropIndexes(c clause) {
	if on := c.after("ON"); w.mysql() {
		if t := w.table(on.qualified()); t != nil {
			w.operate(t, "altering it", Operation{Kind: AlterTable})
		}
		return
	}
	concurrently := c.take("CONCURRENTLY")
	c.take("IF EXISTS")
	for _, item := range c.items() {
		name := item.qualified()
		if !concurrently && w.postgres() {
			w.operateOnIndex(name, "dropping", DropIndex)
		}
		_, full := w.index(name)
		delete(w.indexes, full)
	}
}

func (w *walk) alterIndex(c clause) {
	c.take("IF EXISTS")
	if t, full := w.index(c.qualified()); t != nil && c.take("RENAME TO") {
		delete(w.indexes, full)
		w.indexes[w.key(catalog.Name{Namespace: full.Namespace, Name: c.name()})] = t
	}
}
