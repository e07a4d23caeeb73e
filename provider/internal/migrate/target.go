package migrate

import (
	"context"
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres/socket"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// transport is a way to reach one database. This file is the only one that names a dialect.
type transport interface {
	// Connect fails with failure.CodeNoDatabase if the server lacks the database.
	Connect(ctx context.Context) (session.Session, error)
	// ConnectToServer opens a session from which Create can make the database.
	ConnectToServer(ctx context.Context) (session.Session, error)
	// Create reports false if someone else created the database first.
	Create(ctx context.Context, server session.Session) (bool, error)
	// Probe reports whether the server is awake.
	Probe(ctx context.Context) bool
	// Rehearse reports whether the server takes changes. It costs more, and leaves nothing behind.
	Rehearse(ctx context.Context) bool
}

type target struct {
	transport
	params connection.Params
}

func (t target) String() string {
	return fmt.Sprintf("Database %q at %s", t.params.Database, t.params.Address())
}

func newTarget(settings Settings, dial socket.Dialer) (target, error) {
	params, _ := connection.Resolve(settings.DatabaseURL, connection.Fields(settings.Connection))
	security, err := params.TLS(settings.SchemaPath)
	if err != nil {
		return target{}, err
	}
	database, err := socket.New(params, security, dial)
	return target{transport: database, params: params}, err
}

func newPush(settings Settings, source *Source, namespace string, report Reporter) (*push.Push, error) {
	if source.schema.Provider != psl.PostgreSQL {
		return nil, failure.New(failure.Permanent, "", "the schema's provider is %q, and only postgresql is supported", source.schema.Provider)
	}
	options := push.Options{
		Options:           plan.Options{KeepRemoved: settings.KeepRemoved, Renames: settings.Renames, IgnoreTables: settings.IgnoreTables},
		AcceptDataLoss:    settings.AcceptDataLoss,
		AcceptDataLossFor: settings.AcceptDataLossFor,
		Status:            report.Status,
	}
	return push.New(postgres.Dialect{Namespace: namespace}, source.schema, options)
}
