package history

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// Result is what a deploy did, or would do. Its Statements have each migration's script under a comment with its name, without
// the last semicolon, and with its passwords masked. Only a plan has a Program, with a change and a unit for each migration.
type Result struct {
	program.Result
	// Migrations were applied by this Deploy over all its attempts, or are pending in a plan.
	Migrations []string
	// Drift has a comment for each missing, failed or edited migration. Only Plan fills it.
	Drift []string
}

// add lists a callback's script, but does not count it as a migration.
func (r *Result) add(next Pending, mask masker) {
	if r.Statements = append(r.Statements, mask.sql(next.listing)); !next.Callback {
		r.Migrations = append(r.Migrations, next.Name)
	}
}

// Change is that of running the migration. Its id covers the script's text, whatever its line ends are.
func (m Migration) Change() program.Change {
	return program.NewChange("run migration", m.Name, strings.Join(strings.Fields("sha256:"+m.Content+" "+m.Conf+" "+m.Context), " "))
}

// changes are those that a deploy would make. They are what a pin must allow.
func (s Status) changes() (changes []program.Change) {
	for _, m := range s.Baseline {
		changes = append(changes, program.NewChange("record as applied", m.Name, "sha256:"+m.Content))
	}
	for _, next := range s.Pending {
		changes = append(changes, next.Change())
	}
	return changes
}

func (d *Deploy) preview(status Status) Result {
	result := Result{Result: program.Result{Warnings: status.warnings(), Program: &program.Program{Changes: status.changes()}}}
	for i, next := range status.Pending {
		result.add(next, d.mask)
		result.Program.Units = append(result.Program.Units, program.Unit{
			Changes: []string{next.Change().ID}, Statements: []program.Statement{{SQL: result.Statements[i]}},
		})
	}
	if len(result.Migrations) == 0 {
		// Callbacks run in every deploy, so by themselves they leave the database in sync.
		result.Statements = nil
	}
	return result
}
