package release

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// SecondNames is a backfill.Dialect that can keep a former name working. The expand makes the rename, and at the same moment
// gives the former name to a view of the table, or to a copy of the column. The contract only drops those.
type SecondNames interface {
	// Objection says why a rename can have no second name, and is empty if it can. db is nil for an estimate, here and below.
	Objection(ctx context.Context, db session.Session, p *plan.Plan, rename plan.Step) (string, error)
	// DropSecondName removes one from a table, which has that name by then.
	DropSecondName(table catalog.Name, name catalog.SecondName) []string
}

// Copier is SecondNames where DDL has transactions.
type Copier interface {
	SecondNames
	// Outwait is as in a program.Unit.
	Outwait(tables []catalog.Name) []string
	// PrepareCopies adds, fills and indexes the copies of a table's columns under their helpers' names, before any rename.
	PrepareCopies(ctx context.Context, db session.Session, table *catalog.Table, copies []Copy) (*program.Program, error)
	// MoveCopy gives a copy another name, and tells it what its original is called.
	MoveCopy(table catalog.Name, from, to catalog.SecondName) []string
	// AddView gives a table a second name.
	AddView(table, name catalog.Name) []string
}

// Copy is a column's second name before the rename.
type Copy struct {
	catalog.SecondName
	// Type is the one that the original has between the phases.
	Type   catalog.Type
	Exists bool
}

// SecondNamePrefix starts the name of each helper of a second name.
const SecondNamePrefix = plan.HelperPrefix + "name_"

// renaming is one table's second names across an expand.
type renaming struct {
	table *catalog.Table
	steps []plan.Step
	// after are the second names that the table has once the expand has run.
	after []catalog.SecondName
}

// renamings has one for each table that has second names or will get them.
func (d *drafting) renamings() (all []renaming) {
	steps := map[*catalog.Table][]plan.Step{}
	for _, step := range d.Plan.BreakingRenames() {
		steps[step.Table.From] = append(steps[step.Table.From], step)
	}
	for _, table := range d.Plan.Live.Tables {
		if table.Unmanaged || len(steps[table])+len(table.SecondNames) == 0 {
			continue
		}
		r := renaming{table: table, steps: steps[table]}
		for _, second := range table.SecondNames {
			if !unfinished(second) && !r.reclaims(second) {
				second.Column = r.newName(second.Column)
				r.after = append(r.after, second)
			}
		}
		for _, step := range r.steps {
			second := catalog.SecondName{Name: step.Old}
			if step.Kind == plan.RenameColumn {
				second.Column, second.Helper = step.New.Name, r.copyFor(step).Helper
			}
			r.after = append(r.after, second)
		}
		all = append(all, r)
	}
	return all
}

// unfinished reports whether a copy or a view has yet to get its name, so that no application uses it.
func unfinished(second catalog.SecondName) bool { return second.Name.Name == second.Helper.Name }

// reclaims reports whether a rename gives a second name back to the table or the column that once had it.
func (r renaming) reclaims(second catalog.SecondName) bool {
	return slices.ContainsFunc(r.steps, func(step plan.Step) bool {
		return step.New == second.Name && (step.Kind == plan.RenameTable || step.Old.Name == second.Column)
	})
}

func (r renaming) newName(column string) string {
	if i := slices.IndexFunc(r.table.Columns, func(c *catalog.Column) bool { return c.OldName == column }); i >= 0 {
		return r.table.Columns[i].Name
	}
	return column
}

// copyFor is the copy that takes a column's old name: one that an interrupted expand began, one that trades names with its
// original as a release is taken back, or a new one.
func (r renaming) copyFor(step plan.Step) Copy {
	digest := sha256.Sum256([]byte(r.table.OldName.Name + "\x00" + step.Old.Name + "\x00" + step.New.Name))
	name := fmt.Sprintf("%s%.8x", SecondNamePrefix, digest)
	for _, second := range r.table.SecondNames {
		if second.Column == step.Old.Name && (second.Name == step.New || second.Name.Name == name) {
			return Copy{SecondName: second, Exists: true}
		}
	}
	return Copy{SecondName: catalog.SecondName{
		Name: catalog.Name{Name: name}, Column: step.Old.Name, Helper: catalog.Name{Namespace: r.table.OldName.Namespace, Name: name},
	}}
}

// refusedRenames has a line for each rename that can have no second name, and for each change that one stands in the way of.
func (d *drafting) refusedRenames(ctx context.Context, expand *plan.Plan) (lines []string, err error) {
	dialect, able := d.Dialect.Backfill().(SecondNames)
	for _, r := range d.renamings() {
		for _, step := range r.steps {
			reason := ""
			if step.Kind == plan.RenameColumn && (r.table.Column(step.Old.Name) != nil || r.table.Column(step.New.Name) == nil) {
				reason = "the join table's columns trade names"
			} else if able {
				if reason, err = dialect.Objection(ctx, d.DB, d.Plan, step); err != nil {
					return nil, err
				}
			}
			if reason != "" || !able {
				lines = append(lines, d.Plan.RefuseRename(step, reason))
			}
		}
		for _, second := range r.table.SecondNames {
			if !unfinished(second) && r.obstructs(second, expand) {
				lines = append(lines, fmt.Sprintf("change %s while it is the second name of %s: run the earlier release's contract first",
					d.secondLabel(r.table, second), d.Plan.Label(plan.Object{Parent: r.table.Name, Member: second.Column})))
			}
		}
	}
	return lines, nil
}

// obstructs reports whether the expand needs a second name for something else, or would widen a column beyond its copy.
func (r renaming) obstructs(second catalog.SecondName, expand *plan.Plan) bool {
	if second.Column == "" {
		return expand.Table(second.Name).To != nil && !r.reclaims(second)
	}
	original := r.table.Column(r.newName(second.Column))
	return original != nil && expand.Conversion(original) != plan.Unchanged ||
		expand.Table(r.table.Name).To.Column(second.Name.Name) != nil && !r.reclaims(second)
}

func (d *drafting) secondLabel(table *catalog.Table, second catalog.SecondName) string {
	if second.Column == "" {
		return d.Plan.Label(plan.Object{Parent: second.Name})
	}
	return d.Plan.Label(plan.Object{Parent: table.Name, Member: second.Name.Name})
}
