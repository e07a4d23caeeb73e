package sqlite

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Scratcher is a session that can open an empty database in memory. There, a name in double
// quotes that matches no column is an error, not a string.
type Scratcher interface {
	Scratch(ctx context.Context) (session.Session, error)
}

// rehearse runs the statements on a copy of the database without its rows, and returns what they
// would break. SQLite tracks no dependencies: a view or trigger fails only when it is next used.
func rehearse(ctx context.Context, db session.Session, r *rendering) ([]string, error) {
	opener, can := db.(Scratcher)
	if !can {
		return nil, nil
	}
	scratch, err := opener.Scratch(ctx)
	if err != nil {
		return nil, err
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
		return nil, err
	}
	statements := push.SQL(r.script(nil).Statements)
	if err := scratch.Exec(ctx, statements...); err != nil {
		if rejected := rejection(err); rejected != nil && whole {
			line, _, _ := strings.Cut(statements[rejected.Index], " (\n")
			return []string{fmt.Sprintf("%s would fail: %s", line, rejected.Message)}, nil
		}
		return nil, ctx.Err()
	}
	after, err := faults(ctx, scratch)
	for _, table := range r.plan.Live.Tables {
		for _, use := range uses {
			if fault, broken := before[use+table.Stored.Name]; broken {
				before[use+table.Name.Name] = fault
			}
		}
	}
	var obstacles []string
	for _, use := range slices.Sorted(maps.Keys(after)) {
		if _, already := before[use]; !already {
			obstacles = append(obstacles, fmt.Sprintf("%s would fail afterwards: %s", use, after[use]))
		}
	}
	return obstacles, err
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
			assignments = join(results[0], func(row []string) string { return quote(row[0]) + " = NULL" })
		}
		for i, sql := range []string{"SELECT * FROM " + name, "INSERT INTO " + name + " DEFAULT VALUES", "UPDATE " + name + " SET " + assignments, "DELETE FROM " + name} {
			if rejected := rejection(scratch.Exec(ctx, "EXPLAIN "+sql)); rejected != nil {
				found[uses[i]+o.name] = rejected.Message
			}
		}
		// A full-text table looks for its content only when it is read.
		if o.virtual() {
			if rejected := rejection(scratch.Exec(ctx, "SELECT * FROM "+name+" LIMIT 1")); rejected != nil {
				found["the virtual table "+o.name] = rejected.Message
			}
		}
	}
	return found, err
}
