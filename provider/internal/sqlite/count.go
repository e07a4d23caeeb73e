package sqlite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

func countQuery(p *plan.Plan, h plan.Hazard) string {
	step := h.Step
	table := quote(step.Table.From.OldName.Name)
	rows := "SELECT count(*) FROM " + table
	switch {
	case h.Risk == plan.Duplicates:
		columns, where := step.Index.To.Columns(), ""
		if step.Index.To.Where != "" {
			where = " AND (" + step.Index.To.Where + ")"
		}
		return fmt.Sprintf("SELECT coalesce(sum(n), 0) FROM (SELECT count(*) AS n FROM %s WHERE %s%s GROUP BY %s HAVING count(*) > 1)",
			rowsAfterPush(p, step.Table), present(columns), where, quoteAll(columns))
	case h.Risk == plan.Orphans:
		return orphans(p, step)
	case step.Column.From == nil:
		return rows
	}
	from, to := step.Column.From, step.Column.To
	column := quote(from.OldName)
	values := " FROM " + table + " WHERE " + column + " IS NOT NULL"
	switch h.Risk {
	case plan.MissingValues:
		return rows + " WHERE " + column + " IS NULL"
	case plan.RejectedValues:
		accepted := p.AcceptedValues(from.Type, to.Type)
		for _, enum := range p.Wanted.Enums {
			if enum.Name == to.Type.Enum {
				accepted = append(accepted, enum.Values...)
			}
		}
		return "SELECT count(*)" + values +
			" AND CAST(" + column + " AS TEXT) COLLATE BINARY NOT IN (" + sqltext.List(accepted, literal) + ")"
	case plan.AlteredValues:
		return fmt.Sprintf("SELECT CASE WHEN min(%s) = 0 THEN %d ELSE count(*) FILTER (WHERE %s) END%s",
			forColumn(castTo(to.Type).fits, column), program.Some, alters(to.Type, column), values)
	default:
		return "SELECT count(*)" + values
	}
}

func orphans(p *plan.Plan, step plan.Step) string {
	key := step.ForeignKey.To
	query := "SELECT count(*) FROM " + rowsAfterPush(p, step.Table) + " WHERE " + present(key.Columns)
	if step.Target.From == nil {
		return query
	}
	parents := quote(step.Target.From.OldName.Name)
	if !step.Target.From.Unmanaged {
		parents = rowsAfterPush(p, step.Target)
	}
	// SQLite matches a foreign key by the collation of the parent's column.
	columns := make([]string, len(key.Columns))
	for i, name := range key.Columns {
		columns[i] = quote(name) + collate(step.Target.From.Column(key.References[i]))
	}
	return fmt.Sprintf("%s AND (%s) NOT IN (SELECT %s FROM %s WHERE %s)",
		query, strings.Join(columns, ", "), quoteAll(key.References), parents, present(key.References))
}

// rowsAfterPush is a subquery for a live table's rows as they will be after the push, under the new names.
func rowsAfterPush(p *plan.Plan, table plan.Pair[catalog.Table]) string {
	columns := sqltext.Each(table.From.Columns, func(from *catalog.Column) string {
		return "(" + valueAfterPush(p, from, table.To.Column(from.Name)) + ")" + collate(from) + " AS " + quote(from.Name)
	})
	// New columns go first: of two names that differ only in case, SQLite finds the first.
	for _, to := range table.To.Columns {
		if table.From.Column(to.Name) == nil {
			columns = slices.Insert(columns, 0, initialValue(to)+" AS "+quote(to.Name))
		}
	}
	return "(SELECT " + strings.Join(columns, ", ") + " FROM " + quote(table.From.OldName.Name) + ") AS " + quote(table.To.Name.Name)
}

func collate(column *catalog.Column) string {
	if column == nil || column.Collation == "" {
		return " COLLATE BINARY"
	}
	return " COLLATE " + quote(column.Collation)
}

func present(columns []string) string {
	return strings.Join(sqltext.Each(columns, func(name string) string { return quote(name) + " IS NOT NULL" }), " AND ")
}
