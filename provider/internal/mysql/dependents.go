package mysql

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// check is a table's hand-made check.
type check struct {
	name, clause string
	enforced     bool
}

// bearsOnDependents reports whether a live table changes in more than its indexes, or loses one.
func (c *change) bearsOnDependents() bool {
	return c.From != nil && len(c.of(plan.CreateIndex, plan.DropForeignKey)) < len(c.steps)
}

// dropped reports whether a live column is dropped, if only to be made anew.
func (c *change) dropped(column *catalog.Column) bool {
	return slices.ContainsFunc(c.steps, func(step plan.Step) bool {
		return step.Column.From == column && (step.Kind == plan.DropColumn || step.Conversion == plan.Remake)
	})
}

// vanishes reports whether nothing has the column's stored name afterwards.
func (c *change) vanishes(column *catalog.Column) bool {
	return !strings.EqualFold(column.Name, column.OldName) || c.dropped(column) && c.To.Column(column.Name) == nil
}

// dependents finds the hand-made objects that the changes would destroy or break.
func (r *preparation) dependents(ctx context.Context, db session.Session) error {
	changes := slices.DeleteFunc(slices.Clone(r.changes), func(c *change) bool { return !c.bearsOnDependents() })
	if len(changes) == 0 {
		return nil
	}
	variant := variantOf(r.plan.Live)
	results, err := db.Query(ctx, checksQuery(variant), viewsQuery, partitionsQuery, "SELECT CAST(DATABASE() AS CHAR)")
	if err != nil {
		return err
	}
	r.database = results[3][0][0]
	views, err := session.Scan[view](results[1])
	if err != nil {
		return err
	}
	stored, err := readPrograms(ctx, db, variant)
	if err != nil {
		return err
	}
	programs, definitions := r.readSurvivors(stored), make([][]string, len(views))
	for i, v := range views {
		definitions[i] = words(v.Definition)
	}
	for _, c := range changes {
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
		for i, v := range views {
			r.checkView(c, v.Name, definitions[i])
		}
		for _, p := range programs {
			r.checkProgram(c, p)
		}
		for _, column := range c.From.Columns {
			r.checkColumn(c, column, own(results[2]))
		}
		r.checkEnumValues(c, views, programs)
	}
	for _, p := range programs {
		r.checkInserts(p)
	}
	return nil
}

// names reports whether the server means the table by that name.
func (r *preparation) names(c *change, name string) bool {
	return name == c.From.OldName.Name || r.plan.Live.FoldsTables && strings.EqualFold(name, c.From.OldName.Name)
}
