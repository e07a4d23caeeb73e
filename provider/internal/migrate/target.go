package migrate

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws/dataapi"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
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
	// server names where the database is.
	server string
	probe  func(context.Context) bool
}

func (t *target) String() string {
	return fmt.Sprintf("Database %q at %s", t.params.Database, t.server)
}

func (m *Migration) newTarget(params connection.Params) (*target, error) {
	options := m.settings.AWS
	if options.DataAPI {
		where := dataapi.Target{ClusterARN: options.ClusterARN, SecretARN: m.cloud.secret, Database: params.Database}
		database := dataapi.New(m.cloud.account.Config(options.ClusterARN), where, dataapi.PostgreSQL)
		return &target{database, params, options.ClusterARN, database.Probe}, nil
	}
	if options.IAMAuth {
		if params.SSLMode == connection.Prefer {
			params.SSLMode = connection.Require
		}
		params.Token = func(ctx context.Context) (string, error) {
			return m.cloud.account.Token(ctx, params.Address(), params.Username)
		}
	}
	security, err := params.TLS(m.settings.SchemaPath)
	if err != nil {
		return nil, err
	}
	database, err := socket.New(params, security, m.options.Dial)
	return &target{database, params, params.Address(), database.Probe}, err
}

// checkEngine compares a cluster's engine, if it is known, with the source's provider.
func (m *Migration) checkEngine(engine string) error {
	if engine == "" || strings.Contains(engine, "postgres") {
		return nil
	}
	return failure.New(failure.Permanent, "", "The cluster runs %s, but the schema's provider is %q", engine, m.source.provider())
}

type dialect interface {
	push.Dialect
	history.Dialect
}

func (m *Migration) dialect() (dialect, error) {
	if provider := m.source.provider(); provider != "" && provider != psl.PostgreSQL {
		return nil, failure.New(failure.Permanent, "", "the builtin engine does not cover the provider %q", provider).
			WithHint(`Have the project's own Prisma CLI do the work, with engine: "prisma".`)
	}
	return postgres.Dialect{Namespace: connection.Namespace(m.settings.DatabaseURL)}, nil
}
