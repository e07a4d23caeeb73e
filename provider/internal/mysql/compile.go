package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// statement is one of a push. Each commits by itself, and so becomes a unit.
type statement struct {
	SQL string
	// Steps are those that it carries out.
	Steps []plan.Step
	// Tables are those for whose metadata locks it queues.
	Tables []catalog.Name
	// Unchecked says that its foreign keys are added without the server's check of the rows, for which it would copy the table.
	Unchecked bool
}

// CompileOffline implements push.Dialect.
func (Dialect) CompileOffline(p *plan.Plan) *program.Program {
	r := newRenderer(p)
	return r.compile(r.statements(), compile.Findings{})
}

func (r *renderer) compile(statements []statement, findings compile.Findings) *program.Program {
	counter := counter{newRenderer(r.plan)}
	b := compile.New(r.plan, compile.Counting{
		Count: func(hazard plan.Hazard) program.Count { return program.Count{SQL: counter.query(hazard)} },
		// A table lock lasts through DDL.
		Lock: func(table catalog.Name) string { return "LOCK TABLES " + quote(table.Name) + " WRITE" }, Unlock: "UNLOCK TABLES",
		Unenforced: unenforced,
	})
	r.noteStalls(b)
	for i, s := range statements {
		unit := program.Unit{
			Mode: program.Autocommit, About: fmt.Sprintf("applying statement %d of %d", i+1, len(statements)),
			Tables: s.Tables, Statements: []program.Statement{{SQL: s.SQL}},
		}
		if r.implicitTimestamps {
			// Without this, a required TIMESTAMP gets a default and an ON UPDATE that no one asked for.
			// MySQL lets it be set only between transactions.
			unit.Before = []string{"COMMIT"}
			runUnder(&unit, "explicit_defaults_for_timestamp", 1)
		}
		if s.Unchecked {
			runUnder(&unit, "foreign_key_checks", 0)
			unit.Postcheck = orphanCheck(s.Steps)
		}
		b.Add(unit, s.Steps)
	}
	return b.Finish(findings)
}

// unenforced knows that the server matches enum values loosely, and makes up values for some required columns.
func unenforced(hazard plan.Hazard) bool {
	step := hazard.Step
	fills := step.Kind == plan.AddColumn || step.Conversion == plan.Remake || fillsNulls(step)
	return hazard.Risk == plan.RejectedValues || hazard.Risk == plan.MissingValues && fills
}

func runUnder(unit *program.Unit, variable string, value int) {
	set, restore := sessionVariable(variable, value)
	unit.Before, unit.After = append(unit.Before, set), append(unit.After, restore)
}

// definesTimestamp reports whether the plan writes the definition of a TIMESTAMP column.
func definesTimestamp(p *plan.Plan) bool {
	is := func(column *catalog.Column) bool { return column != nil && column.Type.Name == "TIMESTAMP" }
	return slices.ContainsFunc(p.Steps, func(step plan.Step) bool {
		return is(step.Column.To) || step.Kind == plan.CreateTable && slices.ContainsFunc(step.Table.To.Columns, is)
	})
}

// orphanCheck looks for orphans once the keys hold for every writer. One can only be a row written since the push first counted.
func orphanCheck(steps []plan.Step) *program.Postcheck {
	table := steps[0].Table.From.Name.Name
	check := &program.Postcheck{
		Undo: "ALTER TABLE " + quote(table) + " " +
			sqltext.List(steps, func(step plan.Step) string { return "DROP FOREIGN KEY " + quote(step.ForeignKey.To.Name) }),
		Doubt: "a foreign key was added, but is not known to hold for the older rows",
	}
	for _, step := range steps {
		key := step.ForeignKey.To
		var present, matches []string
		for i, column := range key.Columns {
			present = append(present, "NOT (child."+quote(column)+" <=> NULL)")
			matches = append(matches, "parent."+quote(key.References[i])+" = child."+quote(column))
		}
		check.Assertions = append(check.Assertions, program.Assertion{
			SQL: fmt.Sprintf("SELECT CAST(COUNT(*) AS CHAR) FROM %s child WHERE %s AND NOT EXISTS (SELECT 1 FROM %s parent WHERE %s)",
				quote(table), strings.Join(present, " AND "), quote(key.Target.Name), strings.Join(matches, " AND ")),
			Problem: fmt.Sprintf("foreign key %s does not hold: rows of %s with no match in %s", key.Name, table, key.Target.Name),
			Hint:    "Correct or delete those rows, then push again.",
		})
	}
	return check
}
