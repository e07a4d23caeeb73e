package postgres

import (
	"context"
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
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

// dependentRow is a row of dependentsQuery.
type dependentRow struct {
	ID                                        string
	Depth                                     int
	Automatic, Direct                         bool
	Kind, Namespace, Table, Name, Description string
	Carried                                   bool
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

// findDependents finds the objects that depend on what the plan changes. Those on a changed type are dropped and
// created again. Those that a drop would take with it are losses, and those that only CASCADE could remove are obstacles.
func (d Dialect) findDependents(ctx context.Context, db session.Session, p *plan.Plan) (around detour, findings compile.Findings, err error) {
	var roots []plan.Step
	var queries []string
	for _, step := range p.Steps {
		if root := d.root(step); root != "" {
			roots, queries = append(roots, step), append(queries, fmt.Sprintf(dependentsQuery, root))
		}
	}
	if len(roots) == 0 {
		return around, findings, nil
	}
	results, err := db.Query(ctx, queries...)
	if err != nil {
		return around, findings, err
	}
	var links []link
	for i, rows := range results {
		found, err := session.Scan[dependentRow](rows)
		if err != nil {
			return around, findings, err
		}
		for _, row := range found {
			links = append(links, link{roots[i], dependent{
				id: row.ID, kind: row.Kind, description: row.Description, depth: row.Depth,
				automatic: row.Automatic, direct: row.Direct, carried: row.Carried,
				part: plan.Object{Parent: catalog.Name{Namespace: row.Namespace, Name: row.Table}, Member: row.Name},
			}})
		}
	}
	t := newTriage(p)
	// Losses go first: they are neither put back nor in the way.
	for _, l := range links {
		t.noteLoss(l.root, l.dependent)
	}
	if err := d.noteMisfits(ctx, db, t, links); err != nil {
		return around, findings, err
	}
	for _, l := range links {
		t.noteHindrance(l.root, l.dependent)
	}
	around, err = d.definitions(ctx, db, p, t)
	if err != nil {
		return around, findings, err
	}
	unrestorable, err := checkRestores(ctx, db, t.hindrances)
	if err != nil {
		return around, findings, err
	}
	around.rework = t.reworked(links)
	return around, compile.Findings{Dropped: t.casualties, Obstacles: append(t.obstacles, unrestorable...)}, nil
}

func (d Dialect) root(step plan.Step) string {
	switch {
	case step.Kind == plan.DropTable:
		return fmt.Sprintf(relationRoot, literal(qualified(step.Table.From.OldName)))
	case step.Kind == plan.DropIndex:
		return fmt.Sprintf(relationRoot, literal(qualified(catalog.Name{Namespace: step.Table.From.OldName.Namespace, Name: step.Index.From.Name})))
	case step.Kind == plan.DropColumn, step.Conversion != plan.Unchanged:
		return fmt.Sprintf(columnRoot, literal(qualified(step.Table.From.OldName)), literal(step.Column.From.OldName))
	case step.Kind == plan.DropEnum:
		return fmt.Sprintf(enumRoot, literal(qualified(step.Enum.From.OldName)))
	}
	return ""
}
