package release

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/objects"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// objectStatements returns the statements for views, routines and the like that the whole has, and its first part lacks. A program
// that is made without a database cannot know them.
func (d *drafting) objectStatements(whole, first *program.Program) (drops, creates []program.Statement) {
	done := program.SQL(first.Units...)
	for _, sql := range program.SQL(whole.Units...) {
		switch kind, dropped := objects.KindOf(d.Dialect.Backfill().Syntax().Scanner, sql); {
		case kind == "" || kind == objects.Index || slices.Contains(done, sql):
		case dropped:
			drops = append(drops, program.Statement{SQL: sql})
		default:
			creates = append(creates, program.Statement{SQL: sql})
		}
	}
	return drops, creates
}

func (d *drafting) dropsView(statement program.Statement) bool {
	kind, dropped := objects.KindOf(d.Dialect.Backfill().Syntax().Scanner, statement.SQL)
	return kind.IsView() && dropped
}

func (d *drafting) createsView(statement program.Statement) bool {
	kind, dropped := objects.KindOf(d.Dialect.Backfill().Syntax().Scanner, statement.SQL)
	return kind.IsView() && !dropped
}
