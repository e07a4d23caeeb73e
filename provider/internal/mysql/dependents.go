package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// check is a table's hand-made check.
type check struct {
	name, clause string
	enforced     bool
}

// preparation finds the hand-made objects that a plan would destroy or break.
type preparation struct {
	*renderer
	script push.Script
}

// Prepare writes a plan's SQL, and finds out what the server would reject halfway through it.
func (Dialect) Prepare(ctx context.Context, db session.Session, p *plan.Plan) (push.Script, error) {
	r := &preparation{renderer: newRenderer(p)}
	if slices.ContainsFunc(r.changes, (*change).bearsOnDependents) {
		if err := r.dependents(ctx, db); err != nil {
			return push.Script{}, err
		}
	}
	r.checkForeignKeys()
	if err := r.shorten(ctx, db); err != nil {
		return push.Script{}, err
	}
	if err := r.checkCharsets(ctx, db); err != nil {
		return push.Script{}, err
	}
	if err := r.measure(ctx, db); err != nil {
		return push.Script{}, err
	}
	r.script.Statements, r.script.Notes = r.statements(), r.notes()
	if len(r.script.Statements) > 1 {
		return r.script, r.rehearse(ctx, db)
	}
	return r.script, nil
}

// shorten cuts the strings that are too long for their new type. If there are any, the push needs approval.
func (r *preparation) shorten(ctx context.Context, db session.Session) error {
	for _, step := range r.plan.Steps {
		if step.Conversion != plan.Cast {
			continue
		}
		cut := r.cast(step.Table, step.Column.From, step.Column.To).cut
		if cut == "" {
			continue
		}
		results, err := db.Query(ctx, countWhere(step.Table.From, cut))
		if err != nil {
			return err
		}
		if results[0][0][0] != "0" {
			name, to := quote(step.Column.From.Name), step.Column.To.Type
			size := cmp.Or(to.Size, strconv.Itoa(builtinOf(to).capacity))
			statement := update(step, "LEFT("+name+", "+size+")", "CHAR_LENGTH("+name+") > "+size)
			statement.Steps = []plan.Step{step}
			c := r.byName[step.Table.From.Name.Name]
			c.shortened = append(c.shortened, statement)
		}
	}
	return nil
}

// checkCharsets finds the enum values that a column's character set lacks. Even in strict mode, the server would make them question marks.
func (r *preparation) checkCharsets(ctx context.Context, db session.Session) error {
	for _, step := range r.plan.Steps {
		to := step.Column.To
		if to == nil || to.Type.Inline == "" {
			continue
		}
		charset, values := charsetOf(r.collation(step.Table, to)), quoted(strings.Join(to.Type.Values(), ","))
		if charset == "utf8mb4" {
			continue
		}
		results, err := db.Query(ctx, "SELECT CAST("+textsDiffer("CONVERT("+values+" USING "+charset+")", values)+" AS CHAR)")
		if err != nil {
			return err
		}
		if results[0][0][0] != "0" {
			r.obstacle("column %s.%s is in character set %s, which cannot hold every value of enum %s", step.Table.To.Name.Name, to.Name, charset, to.Type.Enum.Name)
		}
	}
	return nil
}

// bearsOnDependents reports whether something that a hand-made object could refer to goes, is renamed or gets a foreign key.
func (c *change) bearsOnDependents() bool {
	return c.From != nil && (c.lossy || c.has(plan.DropTable, plan.DropColumn, plan.RenameTable, plan.RenameColumn, plan.AddForeignKey))
}

// dropped reports whether a live column is dropped, if only to be made anew.
func (c *change) dropped(column *catalog.Column) bool {
	return slices.ContainsFunc(c.steps, func(step plan.Step) bool {
		return step.Column.From == column && (step.Kind == plan.DropColumn || step.Conversion == plan.Remake)
	})
}

// vanishes reports whether nothing has the column's stored name afterwards.
func (c *change) vanishes(column *catalog.Column) bool {
	return !strings.EqualFold(column.Name, column.Stored) || c.dropped(column) && c.To.Column(column.Name) == nil
}

func (r *preparation) obstacle(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.script.Obstacles, text) {
		r.script.Obstacles = append(r.script.Obstacles, text)
	}
}

func (r *preparation) dependents(ctx context.Context, db session.Session) error {
	variant := r.plan.Live.Variant
	results, err := db.Query(ctx, checksQuery(variant), viewsQuery, triggersQuery, partitionsQuery)
	if err != nil {
		return err
	}
	for _, c := range r.changes {
		if !c.bearsOnDependents() {
			continue
		}
		own := func(rows session.Rows) session.Rows {
			return slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return !r.names(c, row[0]) })
		}
		for _, row := range own(results[0]) {
			name := row[1]
			if variant != mariaDB {
				name = c.afterRename(name, "_chk_")
			}
			c.checks = append(c.checks, check{name: name, clause: storedExpression(row[2], variant), enforced: row[3] == "YES"})
		}
		for _, row := range results[1] {
			r.checkView(c, row[0], words(row[1]))
		}
		for _, row := range own(results[2]) {
			r.checkTrigger(c, row[1], words(row[2]))
		}
		for _, row := range results[2] {
			if !slices.ContainsFunc(r.changes, func(owner *change) bool { return owner.has(plan.DropTable) && r.names(owner, row[0]) }) {
				r.checkStatements(c, row[1], words(row[2]))
			}
		}
		for _, column := range c.From.Columns {
			r.checkColumn(c, column, own(results[3]))
		}
	}
	return nil
}

// names reports whether the server means the table by that name.
func (r *preparation) names(c *change, name string) bool {
	return name == c.From.Stored.Name || r.plan.Live.FoldsTables && strings.EqualFold(name, c.From.Stored.Name)
}
