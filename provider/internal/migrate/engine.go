package migrate

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// engine is one of the builtin ways to change a database: a push, or a deploy of migrations.
type engine interface {
	apply(context.Context, session.Session) (Outcome, error)
	plan(context.Context, session.Session) (Outcome, error)
	// estimate plans from previous, and reports false if it had to start from an empty database.
	estimate(previous *Source) (Outcome, bool, error)
}

func (m *Migration) newEngine() (engine, error) {
	settings := m.settings
	dialect := m.backend.dialect(connection.Namespace(settings.DatabaseURL), m.limits.lockTimeout)
	if m.source.folder != nil {
		options := history.Options{Baseline: settings.Baseline, Status: m.report.Status, Scrub: m.report.script}
		deploy, err := formats.NewDeploy(dialect, m.source.folder, options)
		return deployEngine{deploy, m.options.Repair}, err
	}
	options := push.Options{
		Options:           m.source.planOptions(settings),
		AcceptDataLoss:    settings.AcceptDataLoss,
		AcceptDataLossFor: settings.AcceptDataLossFor,
		Status:            m.report.Status,
	}
	if settings.AWS.SnapshotBeforeDataLoss {
		options.BeforeLoss = m.safeguard
	}
	wanted, err := dialect.Lower(m.source.schema)
	if err != nil {
		return nil, err
	}
	return pushEngine{push.New(dialect, wanted, options), dialect}, nil
}

type pushEngine struct {
	*push.Push
	dialect dialect
}

func (e pushEngine) apply(ctx context.Context, db session.Session) (Outcome, error) {
	result, err := e.Apply(ctx, db)
	return Outcome{Result: result}, err
}

func (e pushEngine) plan(ctx context.Context, db session.Session) (Outcome, error) {
	result, err := e.Plan(ctx, db)
	return Outcome{Result: result}, err
}

func (e pushEngine) estimate(previous *Source) (Outcome, bool, error) {
	var from *catalog.Database
	if previous.schema != nil {
		var err error
		if from, err = e.dialect.Lower(previous.schema); err != nil {
			return Outcome{}, false, err
		}
	}
	result, err := e.Estimate(from)
	return Outcome{Result: result}, previous.schema != nil, err
}

// Repair is a correction of the migration history.
type Repair struct {
	Migration string `json:"migration"`
	// Applied records the migration as applied, and its absence as rolled back.
	Applied bool `json:"applied"`
}

type deployEngine struct {
	*history.Deploy
	repair *Repair
}

func (e deployEngine) apply(ctx context.Context, db session.Session) (Outcome, error) {
	if e.repair != nil {
		return Outcome{}, e.Resolve(ctx, db, e.repair.Migration, e.repair.Applied)
	}
	result, err := e.Apply(ctx, db)
	return deployed(result), err
}

func (e deployEngine) plan(ctx context.Context, db session.Session) (Outcome, error) {
	result, err := e.Plan(ctx, db)
	return deployed(result), err
}

func (e deployEngine) estimate(previous *Source) (Outcome, bool, error) {
	return deployed(e.Estimate(previous.folder)), previous.folder != nil, nil
}

func deployed(result history.Result) Outcome {
	ran := program.Result{Statements: result.Statements, Warnings: advice.PlainAll(result.Warnings)}
	return Outcome{Result: ran, Migrations: result.Migrations, Drift: result.Drift}
}
