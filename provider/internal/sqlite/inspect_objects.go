package sqlite

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// object is a table, index, view or trigger, as it was written.
type object struct {
	kind, name, table, sql string
	// shadow marks a table that holds the data of a virtual table whose module is at hand.
	shadow bool
}

// objects are in the order in which they were made.
type objects []object

func readObjects(ctx context.Context, db session.Session) (all objects, err error) {
	err = session.ReadAll(ctx, db, session.Into(objectsQuery, func(row objectRow) error {
		all = append(all, object{kind: row.Kind, name: row.Name, table: row.Table, sql: row.SQL, shadow: row.Shadow})
		return nil
	}))
	return all, err
}

func (o object) virtual() bool { return strings.HasPrefix(o.sql, "CREATE VIRTUAL") }

// shadow reports whether a table holds a virtual table's data. SQLite marks those only if it has the module. For a module that
// only the application loads, they are recognized by the prefix of their names.
func (all objects) shadow(table object) bool {
	return table.shadow || slices.ContainsFunc(all, func(owner object) bool {
		owns := func(o object) bool { return strings.HasPrefix(fold(o.name), fold(owner.name)+"_") }
		return owner.virtual() && owns(table) && !slices.ContainsFunc(all, func(o object) bool { return o.shadow && owns(o) })
	})
}

// named returns the zero object if there is none.
func (all objects) named(kind, name string) object {
	if i := slices.IndexFunc(all, func(o object) bool { return o.kind == kind && o.name == name }); i >= 0 {
		return all[i]
	}
	return object{}
}

// on returns a table's indexes or triggers.
func (all objects) on(kind, table string) (found objects) {
	for _, o := range all {
		if o.kind == kind && fold(o.table) == fold(table) {
			found = append(found, o)
		}
	}
	return found
}
