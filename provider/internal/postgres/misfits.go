package postgres

import (
	"context"
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// expressionsQuery lists the expressions of a check or an index, given as a (class, object, column) row.
const expressionsQuery = `SELECT concat_ws(', ', pg_get_expr(conbin, conrelid), pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid))
FROM (VALUES %s) v(classid, objid, subid)
LEFT JOIN pg_constraint k ON classid::oid = 'pg_constraint'::regclass AND k.oid = objid::oid
LEFT JOIN pg_index ON classid::oid = 'pg_class'::regclass AND indexrelid = objid::oid`

// noteMisfits finds the checks and indexes on a remade column that make no sense for its new type.
// Remaking is a drop and an add, so they are losses that can be approved, as with any drop.
func (d Dialect) noteMisfits(ctx context.Context, db session.Session, t *triage, links []link) error {
	var suspects []link
	var queries []string
	for _, l := range links {
		if l.root.Conversion == plan.Remake && l.direct && (l.kind == "constraint c" || l.kind == "index") && !t.planned[l.key()] {
			suspects, queries = append(suspects, l), append(queries, fmt.Sprintf(expressionsQuery, l.id))
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	expressions, err := db.Query(ctx, queries...)
	if err != nil {
		return err
	}
	for i, l := range suspects {
		queries[i] = "EXPLAIN SELECT " + expressions[i][0][0] + " FROM " + d.remade(l.root)
	}
	answers, err := sandbox(ctx, db, nil, queries)
	for i, answer := range answers {
		// A missing privilege, or a type whose extension is yet to come, says nothing about the fit.
		if l, no := suspects[i], answer.rejected; no != nil && no.State != "42501" && no.State != "42704" && !t.lost[l.id] {
			t.lost[l.id] = true
			t.lose(plan.Hazard{Step: l.root}.Object(), "drop", l.description)
		}
	}
	return err
}

// remade stands in for the step's table, with the column in its new type.
func (d Dialect) remade(step plan.Step) string {
	to := step.Column.To.Type
	if to.IsEnum() {
		to = catalog.Type{Name: "TEXT", List: to.List}
	}
	columns := sqltext.List(step.Table.From.Columns, func(c *catalog.Column) string {
		return sqltext.If(c == step.Column.From, "NULL::"+d.Spell(to)+" AS ") + quote(c.OldName)
	})
	return "(SELECT " + columns + " FROM " + d.name(step.Table.From.OldName) + " OFFSET 0) " + quote(step.Table.From.OldName.Name)
}
