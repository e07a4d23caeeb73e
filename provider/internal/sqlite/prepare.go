package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Prepare writes a plan's SQL around the text of the database's own objects.
func (Dialect) Prepare(ctx context.Context, db session.Session, p *plan.Plan) (push.Script, error) {
	stored, err := readObjects(ctx, db)
	if err != nil {
		return push.Script{}, err
	}
	r := render(p, stored)
	checks, err := r.keyChecks(ctx, db)
	if err != nil {
		return push.Script{}, err
	}
	script := r.script(checks)
	if len(script.Statements) == 0 {
		return script, nil
	}
	// A new or renamed column can break only what reads its table: a view, a trigger or a virtual table.
	hasReaders := slices.ContainsFunc(stored, func(o object) bool { return o.kind == "view" || o.kind == "trigger" || o.virtual() })
	if len(r.drops)+len(r.changes) > 0 || hasReaders && len(r.edited)+len(r.renames) > 0 {
		script.Obstacles, script.Warnings, err = rehearse(ctx, db, r)
	}
	script.Obstacles = append(script.Obstacles, r.silentBreaks()...)
	return script, err
}

// keyChecks assert that the rebuilds, which run with foreign keys off, leave no more orphans than there were.
func (r *rendering) keyChecks(ctx context.Context, db session.Session) ([]string, error) {
	rebuilt := map[catalog.Name]bool{}
	for _, e := range r.edited {
		rebuilt[e.From.Name] = e.rebuilds
	}
	var checks []string
	for _, table := range r.plan.Live.Tables {
		e := r.edits[table]
		child := e != nil && e.rebuilds && len(e.clauses(kindLink, kindForeign)) > 0
		if r.dropsTable(table) || !child && !slices.ContainsFunc(table.ForeignKeys, func(key *catalog.ForeignKey) bool { return rebuilt[key.Target] }) {
			continue
		}
		results, err := db.Query(ctx, "SELECT count(*) FROM pragma_foreign_key_check("+literal(table.Stored.Name)+")")
		if rejection(err) != nil {
			// A key that matches no unique index cannot be checked.
			continue
		} else if err != nil {
			return nil, err
		}
		checks = append(checks, fmt.Sprintf(Assertion+`SELECT 'rows of ' || "table" || ' would have no parent in ' || parent FROM pragma_foreign_key_check(%s) LIMIT 1 OFFSET %s`,
			literal(table.Name.Name), results[0][0][0]))
	}
	return checks, nil
}

func (r *rendering) dropsTable(table *catalog.Table) bool {
	return slices.ContainsFunc(r.plan.Steps, func(step plan.Step) bool { return step.Kind == plan.DropTable && step.Table.From == table })
}

// rejection returns SQLite's objection to a statement, if err is one that no retry would cure.
func rejection(err error) *session.Error {
	if rejected, ok := errors.AsType[*session.Error](err); ok && failure.From(err).Kind == failure.Permanent {
		return rejected
	}
	return nil
}
