package mysql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

func (r *renderer) createTable(c *change) []statement {
	if !c.has(plan.CreateTable) {
		return nil
	}
	return []statement{{SQL: "CREATE TABLE " + quote(c.name()) + " " + r.tableBody(c.Pair, c.To.Indexes), Steps: c.of(plan.CreateTable, plan.CreateIndex)}}
}

// tableBody defines the wanted table as a new one.
func (r *renderer) tableBody(table plan.Pair[catalog.Table], indexes []*catalog.Index) string {
	var lines []string
	for _, wanted := range table.To.Columns {
		column := *wanted
		// Prisma leaves the defaults of JSON and bytes to its client.
		if column.AnyDefault && column.Constant {
			column.Default = ""
		}
		lines = append(lines, r.newColumn(table, &column))
	}
	for _, index := range indexes {
		lines = append(lines, indexDefinition(index))
	}
	collation := tableDetails(cmp.Or(table.From, table.To)).collation
	return "(\n    " + strings.Join(lines, ",\n    ") + "\n)" + sqltext.If(r.rules.otherDefaultEngine, " ENGINE = "+innoDB) +
		" DEFAULT CHARACTER SET " + charsetOf(collation) + " COLLATE " + collation
}

func indexDefinition(index *catalog.Index) string {
	keys := "(" + sqltext.List(index.Keys, func(key catalog.Key) string {
		return quote(key.Column) + sqltext.If(key.Length > 0, fmt.Sprintf("(%d)", key.Length)) + sqltext.If(key.Descending, " DESC")
	}) + ")"
	if index.Primary {
		return "PRIMARY KEY " + keys
	}
	return sqltext.If(index.Unique, "UNIQUE ") + sqltext.If(index.Method != "", index.Method+" ") + "INDEX " + quote(index.Name) + keys
}

// dropsApart reports whether the table's columns are dropped by a statement of their own, after all
// else. They go with the rest where that drops a column too, or only makes way for them.
func (c *change) dropsApart() bool {
	return !c.destructive && c.has(plan.AddColumn, plan.AlterColumn, plan.CreateIndex, plan.RenameIndex, plan.AddForeignKey)
}

// alterTable writes the table's main ALTER, if it belongs in this phase.
func (r *renderer) alterTable(c *change, lossy bool) []statement {
	if c.From == nil || c.lossy != lossy || !lossy && !c.dropsApart() && c.has(plan.DropColumn) {
		return nil
	}
	return slices.Concat(r.relabel(c), c.shortened, r.mainAlter(c, c.destructive))
}

func (r *renderer) dropColumns(c *change) []statement {
	switch {
	case c.destructive || !c.has(plan.DropColumn):
		return nil
	case c.dropsApart():
		return c.alter(c.of(plan.DropColumn), c.dropClauses())
	default:
		return r.mainAlter(c, true)
	}
}

func (c *change) dropClauses() []string {
	clauses := slices.Clone(c.doomed)
	for _, step := range c.of(plan.DropColumn) {
		clauses = append(clauses, "DROP COLUMN "+quote(step.Column.From.Name))
	}
	return clauses
}

func (r *renderer) mainAlter(c *change, withDrops bool) []statement {
	var clauses []string
	steps := c.of(plan.DropIndex, plan.RenameIndex, plan.AlterColumn, plan.AddColumn, plan.CreateIndex)
	// InnoDB builds one full-text index at a time.
	searches := slices.DeleteFunc(c.of(plan.CreateIndex), func(step plan.Step) bool { return step.Index.To.Method != fulltext })
	var later []statement
	for _, step := range searches[min(1, len(searches)):] {
		steps = slices.DeleteFunc(steps, func(s plan.Step) bool { return s == step })
		later = append(later, c.alter([]plan.Step{step}, []string{"ADD " + indexDefinition(step.Index.To)})...)
	}
	if apart := c.indexesApart(); len(apart) > 0 {
		steps = slices.DeleteFunc(steps, func(step plan.Step) bool { return slices.Contains(apart, step) })
		var additions []string
		for _, step := range apart {
			additions = append(additions, "ADD "+indexDefinition(step.Index.To))
		}
		later = append(later, c.alter(apart, additions)...)
	}
	var earlier []statement
	if apart := r.columnsApart(c); len(apart) > 0 {
		steps = slices.DeleteFunc(steps, func(step plan.Step) bool { return slices.Contains(apart, step) })
		var additions []string
		for _, step := range apart {
			additions = append(additions, "ADD COLUMN "+r.newColumn(step.Table, step.Column.To))
		}
		earlier = c.alter(apart, additions)
	}
	// An index that goes by way of an interim name needs none here: one statement's renames are simultaneous.
	renames := c.of(plan.RenameIndex)
	for _, step := range steps {
		switch from, to := step.Index.From, step.Index.To; step.Kind {
		case plan.DropIndex:
			clauses = append(clauses, cmp.Or(sqltext.If(from.Primary, "DROP PRIMARY KEY"), "DROP INDEX "+quote(from.Name)))
		case plan.RenameIndex:
			if first := slices.IndexFunc(renames, func(s plan.Step) bool { return s.Index == step.Index }); renames[first] == step {
				clauses = append(clauses, "RENAME INDEX "+quote(from.Name)+" TO "+quote(to.Name))
			}
		case plan.AlterColumn:
			clauses = append(clauses, r.alterColumn(step)...)
		case plan.AddColumn:
			clauses = append(clauses, "ADD COLUMN "+r.newColumn(step.Table, step.Column.To))
		default:
			clauses = append(clauses, "ADD "+indexDefinition(to))
		}
	}
	for _, index := range c.indexesForKeys() {
		clauses = append(clauses, "ADD "+indexDefinition(index))
	}
	if withDrops {
		steps, clauses = append(steps, c.of(plan.DropColumn)...), append(clauses, c.dropClauses()...)
	}
	return slices.Concat(earlier, c.alter(steps, clauses), later)
}

// columnsApart returns the new columns that get a statement of their own. Beside one, MySQL refuses
// to restate another column's default if that is an expression such as UUID().
func (r *renderer) columnsApart(c *change) []plan.Step {
	restates := func(step plan.Step) bool {
		return !step.Column.To.Constant && strings.HasPrefix(step.Column.To.Default, "(")
	}
	if variantOf(r.plan.Live) == mariaDB || !slices.ContainsFunc(c.of(plan.AlterColumn), restates) {
		return nil
	}
	return slices.DeleteFunc(c.of(plan.AddColumn), func(step plan.Step) bool { return step.Column.To.Autoincrement })
}

// fillsNulls reports whether the server would put the time or the next number in the place of a NULL, where it rejects others.
func fillsNulls(step plan.Step) bool {
	from, to := step.Column.From, step.Column.To
	return step.Kind == plan.AlterColumn && !from.Required && to.Required && (to.Type.Name == "TIMESTAMP" || to.Autoincrement)
}

// indexesApart returns the indexes of a large table that get a statement of their own, which blocks no
// writer. Beside a new column they would force a rebuild, and beside a copy they would prolong it.
func (c *change) indexesApart() []plan.Step {
	// A foreign key may rest on an index that is replaced.
	if !c.online() || !c.has(plan.AddColumn, plan.AlterColumn) || c.has(plan.DropIndex) {
		return nil
	}
	return slices.DeleteFunc(c.of(plan.CreateIndex), func(step plan.Step) bool {
		// A counting column needs its key at once, and a duplicate must stop a loss, not follow it.
		index := step.Index.To
		return index.Primary || index.Method != "" || index.Unique && c.lossy || c.To.Column(index.Keys[0].Column).Autoincrement
	})
}
