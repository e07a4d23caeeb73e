package migrate

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"path/filepath"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws/dataapi"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Transport is a way to reach one database.
type Transport interface {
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

// Dialer has the signature of net.Dialer's DialContext.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

type target struct {
	Transport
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
		database := dataapi.New(m.cloud.account.Config(options.ClusterARN), where, m.backend.flavor)
		return &target{database, params, options.ClusterARN, database.Probe}, nil
	}
	if len(params.OtherServers) == 0 && params.SessionAttrs == "" {
		return m.newHost(params)
	}
	listed := &failover{wanted: params.SessionAttrs, roleQuery: m.backend.roleQuery}
	for _, one := range params.Each() {
		host, err := m.newHost(one)
		if err != nil {
			return nil, err
		}
		listed.hosts = append(listed.hosts, host)
	}
	return &target{listed, params, listed.String(), listed.Probe}, nil
}

// newHost is the target of one server, or of a file.
func (m *Migration) newHost(params connection.Params) (*target, error) {
	if m.settings.AWS.IAMAuth {
		if params.SSLMode == connection.Prefer {
			params.SSLMode = connection.Require
		}
		params.Token = func(ctx context.Context) (string, error) {
			return m.cloud.account.Token(ctx, params.Address(), params.Username)
		}
	}
	database, server, err := m.backend.open(m, params)
	if err != nil {
		return nil, err
	}
	return &target{database, params, server, database.Probe}, nil
}

func overSocket[T Transport](open func(connection.Params, *tls.Config, Dialer) (T, error)) func(*Migration, connection.Params) (Transport, string, error) {
	return func(m *Migration, params connection.Params) (Transport, string, error) {
		security, err := params.TLS(m.settings.home())
		if err != nil {
			return nil, "", err
		}
		database, err := open(params, security, m.options.Dial)
		return database, params.Address(), err
	}
}

func (m *Migration) openFile(params connection.Params) (Transport, string, error) {
	switch {
	case params.Host != "":
		return nil, "", failure.New(failure.Permanent, failure.CodeBadURL, "the provider is %q, which has no server", m.provider).
			WithHint("Give %s, as in file:./dev.db.", input.DatabaseURL)
	case m.options.OpenFile == nil:
		return nil, "", failure.New(failure.Permanent, "", "SQLite is left out of this program").WithHint("Use the dbmigrate command, or the Pulumi resource.")
	}
	path, err := filepath.Abs(params.File(m.settings.home()))
	return m.options.OpenFile(path), path, err
}

// home is the schema, or the folder that holds the migrations. Paths in a URL start from there.
func (s Settings) home() string {
	if s.MigrationsPath != "" {
		return filepath.Join(s.MigrationsPath, "..")
	}
	return cmp.Or(s.SchemaPath, ".")
}
