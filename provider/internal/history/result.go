package history

import "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"

// Result is what a deploy did, or would do. Its Statements have each migration's script under a comment with its name, without
// the last semicolon, and with its passwords masked. Only a plan has a Program, with a change and a unit for each migration.
type Result struct {
	program.Result
	// Migrations were applied by this Deploy over all its attempts, or are pending in a plan.
	Migrations []string
	// Drift has a comment for each missing, failed or edited migration. Only Plan fills it.
	Drift []string
}

func (r *Result) add(m Migration, mask masker) {
	r.Migrations, r.Statements = append(r.Migrations, m.Name), append(r.Statements, mask.sql(m.listing))
}

// Change is that of running the migration. Its id covers the script's text, whatever its line ends are.
func (m Migration) Change() program.Change {
	return program.NewChange("run migration", m.Name, "sha256:"+m.Content)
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
		result.add(next.Migration, d.mask)
		result.Program.Units = append(result.Program.Units, program.Unit{
			Changes: []string{next.Change().ID}, Statements: []program.Statement{{SQL: result.Statements[i]}},
		})
	}
	return result
}
