package push

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Stage is a part of a script that commits by itself. A push that stops between stages has lost
// nothing unapproved, and the next one plans what is left.
type Stage struct {
	Statements []Statement
	// Steps are those that it carries out, or works towards.
	Steps []plan.Step
	// Alone marks one statement that cannot be in a transaction. Before and After set its session up and back.
	Alone         bool
	Before, After []string
	// Undo removes what would be in the application's way, if the server rejects the stage.
	Undo string
	// About says what a long stage is doing.
	About string
}

// Staged is a Dialect that keeps out of an application's way, with stages and a bound on lock waits.
type Staged interface {
	// ForCatalog returns the dialect whose migration lock covers the namespaces that wanted manages.
	ForCatalog(wanted *catalog.Database) Dialect
	// EnterStage readies a stage's transaction. With lock, its last statement fails unless it gets the migration lock.
	EnterStage(lock bool) []string
	// Outwait gets past the server's own upkeep of the tables, and blocks no reads or writes.
	Outwait(tables []*catalog.Table) []string
	// Blockers names who has held a lock on the tables for a while. No transaction may be open.
	Blockers(ctx context.Context, db session.Session, tables []*catalog.Table) string
	// KeepLock is called now and then on a session that does nothing but hold the migration lock.
	KeepLock(ctx context.Context, db session.Session) error
	// Progress asks that session how far an index build has come.
	Progress(ctx context.Context, db session.Session) string
}

// stages are those to run now. Others may write once a prelude has committed, so the rest is planned afresh.
func (r *review) stages() (stages []Stage, last bool) {
	switch {
	case len(r.script.Prelude) > 0:
		return []Stage{{Statements: r.script.Prelude}}, false
	case len(r.script.Stages) > 0:
		return r.script.Stages, true
	}
	return []Stage{{Statements: r.script.Statements, Steps: r.plan.Steps}}, true
}

// lapses reports whether the lock of a transaction would lapse at a point where another push could get in.
func (r *review) lapses() bool {
	stages, _ := r.stages()
	return len(stages) > 1 && len(r.hazards) > 0 || slices.ContainsFunc(stages, func(stage Stage) bool { return stage.Alone })
}

// committed keeps the live catalog's stored names true for the stages that follow.
func (r *review) committed(stage Stage) {
	for _, step := range stage.Steps {
		if table := step.Table.From; table != nil && step.Kind == plan.RenameTable {
			table.Stored = step.New
		} else if step.Kind == plan.RenameColumn {
			for _, column := range table.Columns {
				column.Stored = column.Name
			}
		}
	}
}

// tablesOf lists the live tables that the steps lock.
func tablesOf(steps []plan.Step) []*catalog.Table {
	var tables []*catalog.Table
	seen := map[*catalog.Table]bool{nil: true}
	for _, step := range steps {
		for _, table := range []*catalog.Table{step.Table.From, step.Target.From} {
			if !seen[table] {
				seen[table], tables = true, append(tables, table)
			}
		}
	}
	return tables
}
