package sqlite

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Compile writes a plan's program around the text of the database's own objects.
func (Dialect) Compile(ctx context.Context, db session.Session, p *plan.Plan) (*program.Program, error) {
	stored, err := readObjects(ctx, db)
	if err != nil {
		return nil, err
	}
	r := render(p, stored)
	checks, err := r.keyChecks(ctx, db)
	if err != nil {
		return nil, err
	}
	var obstacles, warnings []string
	// A new or renamed column can break only what reads its table: a view, a trigger or a virtual table.
	hasReaders := slices.ContainsFunc(stored, func(o object) bool { return o.kind == "view" || o.kind == "trigger" || o.virtual() })
	if len(r.drops)+len(r.changes) > 0 || hasReaders && len(r.edited)+len(r.renames) > 0 && len(r.statements(checks)) > 0 {
		obstacles, warnings, err = rehearse(ctx, db, r)
	}
	return r.compile(checks, append(obstacles, r.silentBreaks()...), warnings), err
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
		results, err := db.Query(ctx, "SELECT count(*) FROM pragma_foreign_key_check("+literal(table.OldName.Name)+")")
		if session.Rejection(err) != nil {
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
