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

func readObjects(ctx context.Context, db session.Session) (objects, error) {
	results, err := db.Query(ctx, `SELECT type, name, tbl_name, sql, name IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
  FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*' ORDER BY rowid`)
	if err != nil {
		return nil, err
	}
	var all objects
	for _, row := range results[0] {
		all = append(all, object{row[0], row[1], row[2], row[3], row[4] == "1"})
	}
	return all, nil
}

func (o object) virtual() bool { return strings.HasPrefix(o.sql, "CREATE VIRTUAL") }

// shadow also knows, by their prefix, the tables of a module that only the application loads.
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
