// Package push brings a database to a wanted catalog. It inspects the database, plans the difference, has the dialect
// compile that into a program, and gives the program to the executor.
package push

import (
	"cmp"
	"context"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/execute"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/release"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Options are the user's say in a push.
type Options struct {
	plan.Options
	Release           release.Options
	AcceptDataLoss    bool
	AcceptDataLossFor []string
	Limits            program.Limits
	Drift             Drift
	// Status, if set, is told what the push is waiting for or doing.
	Status func(string)
	// BeforeLoss, if set, must succeed once before an approved loss. No transaction is open meanwhile.
	BeforeLoss func(context.Context) error
}

// Push is one catalog on its way to one database, over any number of attempts. Its Apply is the executor's.
type Push struct {
	execute.Executor
	dialect Dialect
	wanted  *catalog.Database
	options Options
	release release.Release
	// showing is set during Plan.
	showing bool
	// driftWarning is that of the first draft that met drift. Later ones see only what is left of it.
	driftWarning advice.Text
}

// New needs no database.
func New(dialect Dialect, wanted *catalog.Database, options Options) *Push {
	if options.Status == nil {
		options.Status = func(string) {}
	}
	p := &Push{dialect: dialect, wanted: wanted, options: options}
	p.Executor = execute.Executor{Server: dialect.Server(wanted), Draft: p.draft, Status: options.Status, BeforeLoss: options.BeforeLoss}
	p.release = release.Release{Options: options.Release, Dialect: dialect, Walked: p.Walked}
	return p
}

// Plan says what Apply would do, and fails where Apply would refuse. A contract shows only its own share.
func (p *Push) Plan(ctx context.Context, db session.Session) (program.Result, error) {
	p.showing = true
	defer func() { p.showing = false }()
	return p.Executor.Plan(ctx, db)
}

// draft inspects, plans and compiles, in the open transaction.
func (p *Push) draft(ctx context.Context, db session.Session) (*program.Review, error) {
	changes, err := p.compare(ctx, db)
	if err != nil {
		return nil, err
	}
	approvals, err := p.approvals(changes)
	if err != nil {
		return nil, err
	}
	changes.Approved, changes.Edit = approvals.Covers, p.editSteps
	if changes, err = p.settleDrift(changes, approvals); err != nil {
		return nil, err
	}
	compiled, err := p.release.Compile(ctx, release.Draft{Plan: changes, Approvals: approvals, DB: db, Showing: p.showing})
	if err != nil {
		return nil, err
	}
	if !p.driftWarning.IsZero() {
		compiled.Warnings = append(compiled.Warnings, p.driftWarning)
	}
	if changes.HasHistory() && len(changes.Steps) > 0 {
		compiled.Warnings = append(compiled.Warnings, advice.New("This database has a migration history, in which a push is not recorded. "+
			"A later migration that makes the same change will fail. To deploy the migrations instead, give %s.", input.MigrationsPath))
	}
	review := program.NewReview(compiled, approvals)
	review.Limits = p.options.Limits
	return review, nil
}

// compare inspects the database, and plans the difference.
func (p *Push) compare(ctx context.Context, db session.Session) (*plan.Plan, error) {
	live, err := p.dialect.Inspect(ctx, db, p.wanted)
	if err != nil {
		return nil, err
	}
	changes, err := plan.Align(live, p.wanted, p.dialect, p.options.Options)
	if err != nil {
		return nil, err
	}
	if err := p.dialect.Reconcile(ctx, db, changes); err != nil {
		return nil, err
	}
	changes.Diff()
	return changes, nil
}

// Differences lists the changes that a push would make, without looking at any rows.
func (p *Push) Differences(ctx context.Context, db session.Session) (differences []program.Change, err error) {
	err = p.Observe(ctx, db, func() error {
		changes, err := p.compare(ctx, db)
		if err == nil {
			differences = compile.Changes(changes)
		}
		return err
	})
	return differences, err
}

// Estimate plans from an earlier catalog, which it changes, in place of a database. With nil, it plans from nothing.
func (p *Push) Estimate(from *catalog.Database) (program.Result, error) {
	changes, err := p.planFrom(from, p.options.Options)
	if err != nil {
		return program.Result{}, err
	}
	approvals, err := p.approvals(changes)
	if err != nil {
		return program.Result{}, err
	}
	compiled, err := p.release.Compile(context.Background(), release.Draft{Plan: changes, Approvals: approvals, Showing: true})
	if err != nil {
		return program.Result{}, err
	}
	return program.NewReview(compiled, approvals).Estimate(), nil
}

func (p *Push) planFrom(from *catalog.Database, options plan.Options) (*plan.Plan, error) {
	changes, err := plan.Align(cmp.Or(from, &catalog.Database{Namespaces: []string{p.wanted.Home}}), p.wanted, p.dialect, options)
	if err == nil {
		changes.Diff()
	}
	return changes, err
}

// approvals finds the loss that each entry of AcceptDataLossFor means. A table's name does not stand for its columns.
func (p *Push) approvals(changes *plan.Plan) (program.Approvals, error) {
	approvals := program.Approvals{All: p.options.AcceptDataLoss}
	if len(p.options.AcceptDataLossFor) == 0 {
		return approvals, nil
	}
	resolve := changes.Resolver("acceptDataLossFor")
	for _, entry := range p.options.AcceptDataLossFor {
		spelling := strings.TrimSuffix(entry, program.CastSuffix)
		object, found, err := resolve(spelling)
		if err != nil {
			return approvals, err
		}
		approval := program.Approval{Entry: entry}
		if found {
			approval.Name = changes.Label(object) + entry[len(spelling):]
		}
		approvals.Entries = append(approvals.Entries, approval)
	}
	return approvals, nil
}
