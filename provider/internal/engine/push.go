package engine

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/backend"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

// pushEngine brings the database to a schema.
type pushEngine struct {
	*push.Push
	dialect backend.Dialect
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
