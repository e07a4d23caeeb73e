package postgres

import (
	"context"
	"fmt"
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

// link is a dependent with the step that changes what it rests on.
type link struct {
	root plan.Step
	dependent
}

// restorable are the kinds that definitionQuery and publicationQuery can write.
var restorable = []string{
	"view", "materialized view", "view default", "default value", "generated column", "index", "plain index", "trigger", "rule", "policy",
	"function", "procedure", "statistics object", "constraint c", "constraint f", "constraint x", "constraint u", "constraint p",
	"cast", "publication relation",
}

// Prepare writes the plan's SQL around the objects that depend on what it changes. Those on a
// changed type are taken down and put back. Those that a drop would take with it are casualties,
// and those that only CASCADE could remove are obstacles.
func (d Dialect) Prepare(ctx context.Context, db session.Session, p *plan.Plan) (push.Script, error) {
	obstacles, warnings, err := d.checkRoutines(ctx, db, p)
	if err != nil {
		return push.Script{}, err
	}
	script, err := d.prepareAroundDependents(ctx, db, p)
	script.Obstacles, script.Warnings = append(script.Obstacles, obstacles...), warnings
	return script, err
}

func (d Dialect) prepareAroundDependents(ctx context.Context, db session.Session, p *plan.Plan) (push.Script, error) {
	var roots []plan.Step
	var queries []string
	for _, step := range p.Steps {
		if root := d.root(step); root != "" {
			roots, queries = append(roots, step), append(queries, fmt.Sprintf(dependentsQuery, root))
		}
	}
	if len(roots) == 0 {
		return d.stage(ctx, db, p, detour{})
	}
	results, err := db.Query(ctx, queries...)
	if err != nil {
		return push.Script{}, err
	}
	var links []link
	for i, rows := range results {
		for _, row := range rows {
			depth, _ := strconv.Atoi(row[1])
			links = append(links, link{roots[i], dependent{
				id: row[0], depth: depth, automatic: yes(row[2]), direct: yes(row[3]), kind: row[4], description: row[8], carried: yes(row[9]),
				part: plan.Object{Parent: catalog.Name{Namespace: row[5], Name: row[6]}, Member: row[7]},
			}})
		}
	}
	t := newTriage(p)
	// Losses go first: they are neither put back nor in the way.
	for _, l := range links {
		t.noteLoss(l.root, l.dependent)
	}
	if err := d.noteMisfits(ctx, db, t, links); err != nil {
		return push.Script{}, err
	}
	for _, l := range links {
		t.noteHindrance(l.root, l.dependent)
	}
	around, err := d.definitions(ctx, db, p, t)
	if err != nil {
		return push.Script{}, err
	}
	unrestorable, err := checkRestores(ctx, db, t.hindrances)
	if err != nil {
		return push.Script{}, err
	}
	around.rework = t.reworked(links)
	script, err := d.stage(ctx, db, p, around)
	script.Casualties, script.Obstacles = t.casualties, append(t.obstacles, unrestorable...)
	return script, err
}

func (d Dialect) stage(ctx context.Context, db session.Session, p *plan.Plan, around detour) (push.Script, error) {
	found, err := takeSurvey(ctx, db, p, around)
	return d.render(p, around, found), err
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
