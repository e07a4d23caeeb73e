package scriptreview

import (
	"maps"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// userType is one of PostgreSQL's enums, domains and other types that can be dropped, as the statements so far have left it.
type userType struct {
	name      catalog.Name
	enum      bool
	extension string
	// base is a domain's underlying type, and over is that as a userType, if it is one.
	base *catalog.Type
	over *userType
}

func (w *walk) loadTypes(types []UserType) {
	for _, stored := range types {
		name := catalog.Name{Namespace: stored.Namespace, Name: stored.Name}
		w.types[name] = &userType{name: name, enum: stored.Enum, extension: stored.Extension}
	}
	for _, stored := range types {
		if stored.Base != "" {
			w.setBase(w.types[catalog.Name{Namespace: stored.Namespace, Name: stored.Name}], w.syntax.List(stored.Base))
		}
	}
}

func (w *walk) setBase(domain *userType, spelled clause) {
	base, over := w.readType(spelled)
	if domain.base = &base; over != domain {
		domain.over = over
	}
}

func (w *walk) userType(name catalog.Name) *userType {
	if len(w.types) == 0 {
		return nil
	}
	for _, full := range w.candidates(name) {
		if found := w.types[w.key(full)]; found != nil {
			return found
		}
	}
	return nil
}

// readType reads a domain as its underlying type.
func (w *walk) readType(c clause) (catalog.Type, *userType) {
	read := w.dialect.ReadType(c)
	named := w.userType(c.qualified())
	switch {
	case named == nil:
	case !read.Raw && named.extension == "":
		// A built-in type comes first in every search path.
		named = nil
	case named.enum:
		read = catalog.Type{Enum: named.name, List: read.List}
	case named.base != nil:
		list := read.List
		read = *named.base
		read.List = read.List || list
	}
	return read, named
}

func (w *walk) createType(c clause, domain bool) {
	made := &userType{name: w.newName(c.qualified()), enum: c.starts("AS ENUM")}
	if c.take("AS"); domain {
		spelled, _ := c.cut(afterType...)
		w.setBase(made, spelled)
	}
	w.types[w.key(made.name)] = made
}

func (w *walk) alterType(c clause) {
	found := w.userType(c.qualified())
	switch {
	case c.has("DROP ATTRIBUTE", "ALTER ATTRIBUTE"):
		w.cannotJudge("a change to an attribute of a type")
	case found == nil:
	case c.take("RENAME TO"):
		w.renameType(found, catalog.Name{Namespace: found.name.Namespace, Name: c.name()})
	case c.take("SET SCHEMA"):
		w.renameType(found, catalog.Name{Namespace: c.name(), Name: found.name.Name})
	}
}

func (w *walk) renameType(t *userType, name catalog.Name) {
	delete(w.types, w.key(t.name))
	for _, table := range w.all {
		for _, c := range table.columns {
			if c.Type.Enum == t.name {
				c.Type.Enum = name
			}
		}
	}
	t.name, w.types[w.key(name)] = name, t
}

// dropTypes drops the types that match, and with them the columns of those types or of domains over them.
func (w *walk) dropTypes(cause string, matches func(*userType) bool) {
	goes := func(t *userType) bool {
		for ; t != nil; t = t.over {
			if matches(t) {
				return true
			}
		}
		return false
	}
	for _, t := range w.existing() {
		for _, c := range slices.Clone(t.columns) {
			if goes(c.userType) {
				w.dropColumn(t, c, cause, true)
			}
		}
	}
	maps.DeleteFunc(w.types, func(_ catalog.Name, t *userType) bool { return goes(t) })
}
