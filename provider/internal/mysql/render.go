package mysql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// change is all that a plan does to one table.
type change struct {
	plan.Pair[catalog.Table]
	steps []plan.Step
	// lossy says that the table's main ALTER may discard values, and destructive that it drops a column.
	lossy, destructive bool
	// doomed are the clauses that drop what cannot outlive the table's dropped columns.
	doomed []string
	// shortened are the statements that cut strings to a new length.
	shortened []statement
	// checks are the table's hand-made ones, where a change to its columns bears on them.
	checks []check
	// requiredKey is the primary key that a join table gets because the server requires one.
	requiredKey *catalog.Index
	// size is set for a live table that is large.
	size *program.Size
}

func (c *change) name() string { return cmp.Or(c.From, c.To).Name.Name }

// afterRename is a constraint's name once its table is renamed. A name that the server made up follows the table's.
func (c *change) afterRename(name, infix string) string {
	if number, madeUp := strings.CutPrefix(name, c.From.OldName.Name+infix); madeUp {
		return c.name() + infix + number
	}
	return name
}

func (c *change) tables() []catalog.Name { return []catalog.Name{{Name: c.name()}} }

func (c *change) of(kinds ...plan.Kind) []plan.Step {
	return slices.DeleteFunc(slices.Clone(c.steps), func(step plan.Step) bool { return !slices.Contains(kinds, step.Kind) })
}

func (c *change) has(kinds ...plan.Kind) bool { return len(c.of(kinds...)) > 0 }

// renderer writes a plan as statements that each leave a database from which the next push can go on.
type renderer struct {
	Dialect
	plan  *plan.Plan
	rules serverRules
	// implicitTimestamps says that explicit_defaults_for_timestamp is off, and can be turned on for a statement.
	implicitTimestamps bool
	changes            []*change
	byName             map[string]*change
}

func newRenderer(p *plan.Plan) *renderer {
	r := &renderer{plan: p, byName: map[string]*change{}}
	for _, step := range p.Steps {
		name := cmp.Or(step.Table.From, step.Table.To).Name
		c := r.byName[name.Name]
		if c == nil {
			c = &change{}
			r.byName[name.Name], r.changes = c, append(r.changes, c)
		}
		c.From, c.To, c.steps = step.Table.From, p.Table(name).To, append(c.steps, step)
		// A counting column cannot outlast its key.
		c.destructive = c.destructive || step.Conversion == plan.Remake || step.Kind == plan.DropColumn && step.Column.From.Autoincrement
		c.lossy = c.lossy || c.destructive || step.Conversion == plan.Cast && !step.Column.To.Type.IsEnum()
	}
	return r
}

// statements puts what may lose values last: casts, then the drops of columns, then those of tables.
func (r *renderer) statements() []statement {
	statements := r.renameTables()
	phases := []func(*change) []statement{
		r.addRequiredKey, r.renameColumns, r.pinIndexes, r.dropForeignKeys, r.createTable,
		func(c *change) []statement { return r.alterTable(c, false) },
		func(c *change) []statement { return r.addForeignKeys(c, false) },
		func(c *change) []statement { return r.alterTable(c, true) },
		func(c *change) []statement { return r.addForeignKeys(c, true) },
		r.dropColumns, r.dropTable,
	}
	for _, phase := range phases {
		for _, c := range r.changes {
			statements = append(statements, phase(c)...)
		}
	}
	return statements
}

func (c *change) alter(steps []plan.Step, clauses []string) []statement {
	if len(clauses) == 0 {
		return nil
	}
	separator := cmp.Or(sqltext.If(len(clauses) > 1, "\n    "), " ")
	return []statement{{SQL: "ALTER TABLE " + quote(c.name()) + separator + strings.Join(clauses, ","+separator), Steps: steps, Tables: c.tables()}}
}

// renameTables is one statement, so that a model and its join tables move together.
func (r *renderer) renameTables() []statement {
	steps := slices.DeleteFunc(slices.Clone(r.plan.Steps), func(step plan.Step) bool { return step.Kind != plan.RenameTable })
	if len(steps) == 0 {
		return nil
	}
	pairs := sqltext.List(steps, func(step plan.Step) string { return quote(step.Old.Name) + " TO " + quote(step.New.Name) })
	renaming := statement{SQL: "RENAME TABLE " + pairs, Steps: steps}
	for _, step := range steps {
		renaming.Tables = append(renaming.Tables, step.Old)
	}
	return []statement{renaming}
}

// renameColumns goes straight to the final names, which the columns of one statement may trade.
func (r *renderer) renameColumns(c *change) []statement {
	if !c.has(plan.RenameColumn) {
		return nil
	}
	var clauses []string
	for _, column := range c.From.Columns {
		if column.Name != column.OldName {
			clauses = append(clauses, "RENAME COLUMN "+quote(column.OldName)+" TO "+quote(column.Name))
		}
	}
	// MariaDB rewrites its checks itself.
	for _, k := range c.checks {
		if clause := afterRenames(k.clause, c.From); clause != k.clause && variantOf(r.plan.Live) != mariaDB {
			clauses = append(clauses, "DROP CHECK "+quote(k.name), "ADD CONSTRAINT "+quote(k.name)+" CHECK ("+clause+")"+sqltext.If(!k.enforced, " NOT ENFORCED"))
		}
	}
	return c.alter(c.of(plan.RenameColumn), clauses)
}

// dropForeignKeys stands apart, since one statement cannot drop a key and add another of its name.
func (r *renderer) dropForeignKeys(c *change) []statement {
	var clauses []string
	for _, step := range c.of(plan.DropForeignKey) {
		clauses = append(clauses, "DROP FOREIGN KEY "+quote(c.afterRename(step.ForeignKey.From.Name, "_ibfk_")))
	}
	return c.alter(c.of(plan.DropForeignKey), clauses)
}

// addForeignKeys writes either the keys that must wait for a lossy statement, or the others.
func (r *renderer) addForeignKeys(c *change, late bool) []statement {
	steps := slices.DeleteFunc(c.of(plan.AddForeignKey), func(step plan.Step) bool {
		target := r.byName[step.ForeignKey.To.Target.Name]
		return late != (c.lossy || target != nil && target.lossy)
	})
	inPlace := !slices.ContainsFunc(steps, func(step plan.Step) bool { return !r.inPlace(c, step) })
	// In place, MariaDB stores RESTRICT as NO ACTION, unless it goes without saying.
	rule := func(event, action string) string {
		return sqltext.If(!inPlace || variantOf(r.plan.Live) != mariaDB || action != "RESTRICT", " ON "+event+" "+action)
	}
	var clauses []string
	for i, step := range steps {
		key := step.ForeignKey.To
		clauses = append(clauses, fmt.Sprintf("ADD CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s(%s)", quote(key.Name), quoteAll(key.Columns), quote(key.Target.Name), quoteAll(key.References))+
			rule("DELETE", key.OnDelete)+rule("UPDATE", key.OnUpdate)+sqltext.If(inPlace && i == len(steps)-1, " /* the rows are checked afterwards */"))
	}
	statements := c.alter(steps, clauses)
	for i := range statements {
		statements[i].Unchecked = inPlace
	}
	return statements
}

func (r *renderer) dropTable(c *change) []statement {
	if !c.has(plan.DropTable) {
		return nil
	}
	return []statement{{SQL: "DROP TABLE " + quote(c.name()), Steps: c.of(plan.DropTable), Tables: c.tables()}}
}
