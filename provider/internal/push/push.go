// Package push brings a database to a wanted catalog. It inspects the database, plans the difference, has the dialect
// compile that into a program, and gives the program to the executor.
package push

import (
	"context"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/execute"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Options are the user's say in a push.
type Options struct {
	plan.Options
	AcceptDataLoss    bool
	AcceptDataLossFor []string
	// Status, if set, is told what the push is waiting for or doing.
	Status func(string)
	// BeforeLoss, if set, must succeed once before an approved loss. No transaction is open meanwhile.
	BeforeLoss func(context.Context) error
}

// Push is one catalog on its way to one database, over any number of attempts. Its Plan and Apply are the executor's.
type Push struct {
	execute.Executor
	dialect Dialect
	wanted  *catalog.Database
	options Options
}

// New needs no database.
func New(dialect Dialect, wanted *catalog.Database, options Options) *Push {
	if options.Status == nil {
		options.Status = func(string) {}
	}
	p := &Push{dialect: dialect, wanted: wanted, options: options}
	p.Executor = execute.Executor{Server: dialect.Server(wanted), Draft: p.draft, Status: options.Status, BeforeLoss: options.BeforeLoss}
	return p
}

// draft inspects, plans and compiles, in the open transaction.
func (p *Push) draft(ctx context.Context, db session.Session) (*program.Review, error) {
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
	approvals, err := p.approvals(changes)
	if err != nil {
		return nil, err
	}
	compiled, err := p.dialect.Compile(ctx, db, changes)
	if err != nil {
		return nil, err
	}
	return program.NewReview(compiled, approvals), nil
}

// Estimate plans from an earlier catalog, which it changes, in place of a database. With nil, it plans from nothing.
func (p *Push) Estimate(from *catalog.Database) (program.Result, error) {
	if from == nil {
		from = &catalog.Database{Namespaces: []string{p.wanted.Home}}
	}
	changes, err := plan.Align(from, p.wanted, p.dialect, p.options.Options)
	if err != nil {
		return program.Result{}, err
	}
	changes.Diff()
	approvals, err := p.approvals(changes)
	if err != nil {
		return program.Result{}, err
	}
	return program.NewReview(p.dialect.CompileOffline(changes), approvals).Estimate(), nil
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
