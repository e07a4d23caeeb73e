package engine

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

// deployEngine applies a folder of migrations.
type deployEngine struct {
	*history.Deploy
	repair *Repair
}

func (e deployEngine) apply(ctx context.Context, db session.Session) (Work, error) {
	if e.repair != nil {
		return Work{}, e.Resolve(ctx, db, e.repair.Migration, e.repair.Applied)
	}
	result, err := e.Apply(ctx, db)
	return deployed(result), err
}

func (e deployEngine) plan(ctx context.Context, db session.Session) (Work, error) {
	result, err := e.Plan(ctx, db)
	return deployed(result), err
}

func (e deployEngine) estimate(previous *source.Source) (Work, bool, error) {
	return deployed(e.Estimate(previous.Folder)), previous.Folder != nil, nil
}

func deployed(result history.Result) Work {
	ran := program.Result{Statements: result.Statements, Warnings: advice.PlainAll(result.Warnings)}
	return Work{Result: ran, Migrations: result.Migrations, Drift: result.Drift}
}
