package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// detour takes the hindrances down and puts them back.
type detour struct {
	down []program.Statement
	// early restores the generated columns, which the plan's own indexes and keys may need, and late the rest.
	early, late []program.Statement
	// absent are the generated columns, by stored names, between down and early.
	absent map[plan.Object]bool
	rework []rework
}

func (d detour) empty() bool { return len(d.down)+len(d.early)+len(d.late) == 0 }

// definitions asks the server how to take the hindrances down and put them back.
func (d Dialect) definitions(ctx context.Context, db session.Session, p *plan.Plan, t *triage) (detour, error) {
	around, deepest := detour{absent: map[plan.Object]bool{}}, 0
	var objects []dependent
	for _, step := range p.Steps {
		// An enum that is made anew keeps its owner, grants and comment.
		if step.Kind == plan.CreateEnum && step.Enum.From != nil {
			objects = append(objects, dependent{id: fmt.Sprintf("('pg_type'::regclass, %s::regtype, 0)", literal(qualified(step.Enum.To.Name))), description: "an enum's grants"})
		}
	}
	hindrances := slices.SortedStableFunc(slices.Values(t.hindrances), func(a, b *dependent) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, hindrance := range hindrances {
		objects = append(objects, *hindrance)
		if hindrance.kind == "generated column" {
			around.absent[hindrance.part], deepest = true, hindrance.depth
		}
	}
	queries := make([]string, len(objects))
	for i, object := range objects {
		query := definitionQuery
		if object.kind == "publication relation" {
			query = publicationQuery
		}
		queries[i] = fmt.Sprintf(query, object.id)
	}
	// The server must print the definitions with the names that they will be restored under.
	renames := &renderer{Dialect: d, plan: p}
	for _, step := range p.Steps {
		if step.Kind.Renames() || step.Kind == plan.CreateNamespace {
			renames.step(step)
		}
	}
	answers, err := sandbox(ctx, db, program.SQL(program.Unit{Statements: renames.statements}), queries)
	if err != nil {
		return detour{}, err
	}
	var routines, refreshes []program.Statement
	retarget := newRetargeter(d, p)
	for i, answer := range answers {
		if answer.err != nil {
			return detour{}, answer.err
		}
		hint := "This statement restores " + objects[i].description + ", which no longer fits the schema. Change or drop it, then push again."
		kind := objects[i].kind
		for _, row := range answer.rows {
			restore := program.Statement{SQL: retarget(row[1], kind), Hint: hint}
			if row[0] == "1" && (kind == "function" || kind == "procedure") {
				routines = append(routines, restore)
			}
			switch {
			case row[0] == "0":
				around.down = append(around.down, program.Statement{SQL: row[1]})
			case t.lost[objects[i].id]:
			case row[0] == "6":
				refreshes = append(refreshes, restore)
			case kind == "generated column", kind == "function" && objects[i].depth < deepest:
				around.early = append(around.early, restore)
			default:
				around.late = append(around.late, restore)
			}
		}
	}
	slices.Reverse(around.down)
	// The server does not record what a body uses, so bodies are checked once everything is back.
	if len(routines) > 0 {
		around.early = slices.Insert(around.early, 0, program.Statement{SQL: "SET LOCAL check_function_bodies = off"})
		around.late = slices.Concat(around.late, []program.Statement{{SQL: "SET LOCAL check_function_bodies = on"}}, routines)
	}
	// A materialized view is filled last, since a missing policy would hide rows from it.
	around.late = append(around.late, refreshes...)
	return around, nil
}

// rank orders dependents for restoring. The server does not record who uses a cast, so casts lead their depth.
func (d dependent) rank() int {
	if d.kind == "cast" {
		return 2*d.depth - 1
	}
	return 2 * d.depth
}
