package backend

import (
	"context"
	"crypto/tls"
	"net"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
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
	// ProbeWrite reports whether the server takes changes. It costs more, and leaves nothing behind.
	ProbeWrite(ctx context.Context) bool
}

// Dialer has the signature of net.Dialer's DialContext.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// SocketOpener returns the way to a database on a server.
type SocketOpener func(connection.Params, *tls.Config, Dialer) (Transport, error)

func overSocket[T Transport](open func(connection.Params, *tls.Config, Dialer) (T, error)) SocketOpener {
	return func(params connection.Params, security *tls.Config, dial Dialer) (Transport, error) {
		return open(params, security, dial)
	}
}
