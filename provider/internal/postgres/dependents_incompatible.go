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
const expressionsQuery = `SELECT concat_ws(', ', pg_get_expr(conbin, conrelid),
  pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid))
FROM (VALUES %s) v(classid, objid, subid)
LEFT JOIN pg_constraint k ON classid::oid = 'pg_constraint'::regclass AND k.oid = objid::oid
LEFT JOIN pg_index ON classid::oid = 'pg_class'::regclass AND indexrelid = objid::oid`

// noteIncompatible finds the checks and indexes on a remade column whose expressions do not compile with its new type. They
// cannot be created again, so they are losses that can be approved, as with a dropped column.
func (d Dialect) noteIncompatible(ctx context.Context, db session.Session, t *dependentSorter, dependencies []dependency) error {
	var candidates []dependency
	var queries []string
	for _, l := range dependencies {
		if l.root.Conversion == plan.Remake && l.direct && (l.kind == "constraint c" || l.kind == "index") && !t.planned[l.key()] {
			candidates, queries = append(candidates, l), append(queries, fmt.Sprintf(expressionsQuery, l.id))
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	expressions, err := db.Query(ctx, queries...)
	if err != nil {
		return err
	}
	for i, l := range candidates {
		queries[i] = "EXPLAIN SELECT " + expressions[i].Value() + " FROM " + d.tableWithNewType(l.root)
	}
	outcomes, err := dryRun(ctx, db, nil, queries)
	for i, outcome := range outcomes {
		// A missing privilege, or a type whose extension is not installed yet, says nothing about the expression.
		if l, no := candidates[i], outcome.rejected; no != nil && no.State != "42501" && no.State != "42704" && !t.lost[l.id] {
			t.lost[l.id] = true
			t.addLoss(plan.Hazard{Step: l.root}.Object(), "drop", l.description)
		}
	}
	return err
}

// tableWithNewType is a subquery that has the step's table's name and columns, with the changed column in its new type.
func (d Dialect) tableWithNewType(step plan.Step) string {
	to := step.Column.To.Type
	if to.IsEnum() {
		to = catalog.Type{Name: "TEXT", List: to.List}
	}
	columns := sqltext.List(step.Table.From.Columns, func(c *catalog.Column) string {
		return sqltext.If(c == step.Column.From, "NULL::"+d.Spell(to)+" AS ") + quote(c.OldName)
	})
	return "(SELECT " + columns + " FROM " + d.name(step.Table.From.OldName) + " OFFSET 0) " + quote(step.Table.From.OldName.Name)
}
