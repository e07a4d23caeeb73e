package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// dependent is an object that rests on something that the plan changes.
type dependent struct {
	// id is its (class, object, column) in the server's catalog.
	id, kind, description string
	// depth orders dependents: each is deeper than all that it rests on.
	depth int
	// part is its stored name within its table, if it has one.
	part plan.Object
	// automatic says that the server would drop it with the root, and direct that it rests on nothing in between.
	automatic, direct bool
	// carried says that it rests on a view, a function or a generated column, and so goes down with that.
	carried bool
}

// restorable are the kinds that definitionQuery can write.
var restorable = []string{
	"view", "materialized view", "view default", "default value", "generated column", "index", "plain index", "trigger", "rule", "policy",
	"function", "procedure", "statistics object", "constraint c", "constraint f", "constraint x", "constraint u", "constraint p",
}

// Prepare writes the plan's SQL around the objects that depend on what it changes. Those on a
// changed type are taken down and put back. Those that a drop would take with it are casualties,
// and those that only CASCADE could remove are obstacles.
func (d Dialect) Prepare(ctx context.Context, db session.Session, p *plan.Plan) (push.Script, error) {
	var roots []plan.Step
	var queries []string
	for _, step := range p.Steps {
		if root := d.root(step); root != "" {
			roots, queries = append(roots, step), append(queries, fmt.Sprintf(dependentsQuery, root))
		}
	}
	if len(roots) == 0 {
		return d.Render(p), nil
	}
	results, err := db.Query(ctx, queries...)
	if err != nil {
		return push.Script{}, err
	}
	t := newTriage(p)
	// Drops go first: what they take is neither put back nor in the way.
	for _, judge := range []func(plan.Step, dependent){t.noteLoss, t.noteHindrance} {
		for i, rows := range results {
			for _, row := range rows {
				depth, _ := strconv.Atoi(row[1])
				judge(roots[i], dependent{
					id: row[0], depth: depth, automatic: yes(row[2]), direct: yes(row[3]), kind: row[4], description: row[8], carried: yes(row[9]),
					part: plan.Object{Parent: catalog.Name{Namespace: row[5], Name: row[6]}, Member: row[7]},
				})
			}
		}
	}
	down, up, err := d.definitions(ctx, db, p, t)
	if err != nil {
		return push.Script{}, err
	}
	script := d.render(p, down, up)
	script.Casualties, script.Obstacles = t.casualties, t.obstacles
	return script, nil
}

func (d Dialect) root(step plan.Step) string {
	switch {
	case step.Kind == plan.DropTable:
		return fmt.Sprintf(relationRoot, literal(qualified(step.Table.From.Stored)))
	case step.Kind == plan.DropIndex:
		return fmt.Sprintf(relationRoot, literal(qualified(catalog.Name{Namespace: step.Table.From.Stored.Namespace, Name: step.Index.From.Name})))
	case step.Kind == plan.DropColumn, step.Conversion != plan.Unchanged:
		return fmt.Sprintf(columnRoot, literal(qualified(step.Table.From.Stored)), literal(step.Column.From.Stored))
	case step.Kind == plan.DropEnum:
		return fmt.Sprintf(enumRoot, literal(qualified(step.Enum.From.Stored)))
	}
	return ""
}

// definitions returns the statements that take the hindrances down, and those that put them back.
func (d Dialect) definitions(ctx context.Context, db session.Session, p *plan.Plan, t *triage) (down, up []push.Statement, err error) {
	var objects []dependent
	for _, step := range p.Steps {
		// An enum that is made anew keeps its owner, grants and comment.
		if step.Kind == plan.CreateEnum && step.Enum.From != nil {
			objects = append(objects, dependent{id: fmt.Sprintf("('pg_type'::regclass, %s::regtype, 0)", literal(qualified(step.Enum.To.Name))), description: "an enum's grants"})
		}
	}
	hindrances := slices.SortedStableFunc(slices.Values(t.hindrances), func(a, b *dependent) int { return cmp.Compare(a.depth, b.depth) })
	for _, hindrance := range hindrances {
		objects = append(objects, *hindrance)
	}
	queries := make([]string, len(objects))
	for i, object := range objects {
		queries[i] = fmt.Sprintf(definitionQuery, object.id)
	}
	// The server must print the definitions with the names that they will be restored under.
	renames := &renderer{Dialect: d, plan: p}
	for _, step := range p.Steps {
		if step.Kind.Renames() || step.Kind == plan.CreateNamespace {
			renames.step(step)
		}
	}
	answers, err := sandbox(ctx, db, push.SQL(renames.statements), queries)
	if err != nil {
		return nil, nil, err
	}
	retarget := newRetargeter(d, p)
	for i, answer := range answers {
		if answer.err != nil {
			return nil, nil, answer.err
		}
		hint := "This statement restores " + objects[i].description + ", which no longer fits the schema. Change or drop it, then push again."
		for _, row := range answer.rows {
			switch {
			case row[0] == "0":
				down = append(down, push.Statement{SQL: row[1]})
			case !t.lost[objects[i].id]:
				up = append(up, push.Statement{SQL: retarget(row[1], objects[i].kind), Hint: hint})
			}
		}
	}
	slices.Reverse(down)
	return down, up, nil
}
