package engine

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/backend"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

// pushEngine brings the database to a schema.
type pushEngine struct {
	*push.Push
	dialect backend.Dialect
}

func newPush(o Options) (Engine, error) {
	options := push.Options{
		Options:           o.Source.PlanOptions(o.Settings),
		AcceptDataLoss:    o.Settings.AcceptDataLoss,
		AcceptDataLossFor: o.Settings.AcceptDataLossFor,
		Limits:            o.limits(),
		Drift:             o.drift(),
		Status:            o.Report.Status,
	}
	if o.Settings.AWS.SnapshotBeforeDataLoss {
		options.BeforeLoss = o.TakeSnapshot
	}
	dialect := o.dialect()
	wanted, err := dialect.Lower(o.Source.Schema)
	if err != nil {
		return nil, err
	}
	return builtin{pushEngine{push.New(dialect, wanted, options), dialect}, o}, nil
}

func (o Options) drift() push.Drift {
	actions := map[string]push.DriftAction{settings.OnDriftKeep: push.KeepDrift, settings.OnDriftFail: push.RefuseDrift}
	drift := push.Drift{Action: actions[o.Settings.OnDrift]}
	if o.Previous != nil && o.Previous.Schema != nil && o.Previous.Provider == o.Source.Provider {
		drift.Previous = func() (*catalog.Database, error) { return o.dialect().Lower(o.Previous.Schema) }
	} else if drift.Action != push.RevertDrift {
		// With no earlier schema, the edit explains what the schema declares, and nothing else.
		drift.Previous = func() (*catalog.Database, error) { return nil, nil }
	}
	return drift
}

func (e pushEngine) apply(ctx context.Context, db session.Session) (Work, error) {
	result, err := e.Apply(ctx, db)
	return Work{Result: result}, err
}

func (e pushEngine) plan(ctx context.Context, db session.Session) (Work, error) {
	result, err := e.Plan(ctx, db)
	return Work{Result: result}, err
}

func (e pushEngine) estimate(previous *source.Source) (Work, bool, error) {
	var from *catalog.Database
	if previous.Schema != nil {
		var err error
		if from, err = e.dialect.Lower(previous.Schema); err != nil {
			return Work{}, false, err
		}
	}
	result, err := e.Estimate(from)
	return Work{Result: result}, previous.Schema != nil, err
}
