package sqlite

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// Scratcher is a session that can open an empty database in memory. There, a name in double
// quotes that matches no column is an error, not a string.
type Scratcher interface {
	Scratch(ctx context.Context) (session.Session, error)
}

// rehearse runs the statements on a copy of the database without its rows, and returns what they
// would break. SQLite tracks no dependencies: a view or trigger fails only when it is next used.
func rehearse(ctx context.Context, db session.Session, r *rendering) (obstacles, warnings []string, err error) {
	opener, can := db.(Scratcher)
	if !can {
		return nil, nil, nil
	}
	scratch, err := opener.Scratch(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer scratch.Close(ctx)
	whole := true
	for _, o := range r.stored {
		// What needs the application's own functions or modules cannot be copied.
		if !o.shadow && scratch.Exec(ctx, o.sql) != nil && !o.virtual() {
			whole = false
		}
	}
	before, err := faults(ctx, scratch)
	if err != nil {
		return nil, nil, err
	}
	columns := viewColumns(ctx, scratch, r.stored)
	statements := r.statements(nil)
	if err := scratch.Exec(ctx, statements...); err != nil {
		// A fault that the copy had from the start, such as a string in double quotes, need not be one in the database.
		rejected := session.Rejection(err)
		known := func(fault string) bool { return strings.HasSuffix(rejected.Message, fault) }
		if rejected != nil && whole && !slices.ContainsFunc(slices.Collect(maps.Values(before)), known) {
			line, _, _ := strings.Cut(statements[rejected.Index], " (\n")
			return []string{fmt.Sprintf("%s would fail: %s", line, rejected.Message)}, nil, nil
		}
		return nil, nil, ctx.Err()
	}
	after, err := faults(ctx, scratch)
	for _, table := range r.plan.Live.Tables {
		for _, use := range uses {
			if fault, broken := before[use+table.OldName.Name]; broken {
				before[use+table.Name.Name] = fault
			}
		}
	}
	for _, use := range slices.Sorted(maps.Keys(after)) {
		if _, already := before[use]; !already {
			obstacles = append(obstacles, fmt.Sprintf("%s would fail afterwards: %s", use, after[use]))
		}
	}
	// SQLite carries a column's new name into a view, and so into the view's own columns where they have no alias.
	remaining := viewColumns(ctx, scratch, r.stored)
	for _, column := range columns {
		if len(obstacles) == 0 && !slices.Contains(remaining, column) {
			warnings = append(warnings, "the view column "+column+" follows its table's, and loses that name")
		}
	}
	return obstacles, warnings, err
}

// viewColumns lists the columns of the views that compile, each after its view's name.
func viewColumns(ctx context.Context, scratch session.Session, all objects) (columns []string) {
	for _, o := range all {
		if o.kind != "view" {
			continue
		}
		if results, err := scratch.Query(ctx, "SELECT name FROM pragma_table_info("+literal(o.name)+")"); err == nil {
			columns = append(columns, sqltext.Each(results[0], func(row []string) string { return o.name + "." + row[0] })...)
		}
	}
	return columns
}

// uses are the ways to use a table or view. A write compiles its triggers and foreign keys.
var uses = []string{"the view ", "a trigger or key on inserts into ", "a trigger or key on updates of ", "a trigger or key on deletes from "}

// faults compiles every use of every table and view, and returns the errors by use.
func faults(ctx context.Context, scratch session.Session) (map[string]string, error) {
	all, err := readObjects(ctx, scratch)
	found := map[string]string{}
	for _, o := range all {
		if o.kind != "table" && o.kind != "view" {
			continue
		}
		name, assignments := quote(o.name), ""
		if results, err := scratch.Query(ctx, "SELECT name FROM pragma_table_info("+literal(o.name)+")"); err == nil {
			assignments = sqltext.List(results[0], func(row []string) string { return quote(row[0]) + " = NULL" })
		}
		for i, sql := range []string{"SELECT * FROM " + name, "INSERT INTO " + name + " DEFAULT VALUES", "UPDATE " + name + " SET " + assignments, "DELETE FROM " + name} {
			if rejected := session.Rejection(scratch.Exec(ctx, "EXPLAIN "+sql)); rejected != nil {
				found[uses[i]+o.name] = rejected.Message
			}
		}
		// A full-text table looks for its content only when it is read.
		if o.virtual() {
			if rejected := session.Rejection(scratch.Exec(ctx, "SELECT * FROM "+name+" LIMIT 1")); rejected != nil {
				found["the virtual table "+o.name] = rejected.Message
			}
		}
	}
	return found, err
}
