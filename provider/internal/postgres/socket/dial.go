package socket

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Dialer has the signature of net.Dialer's DialContext.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// secured negotiates TLS as part of dialling. Left to pgconn, "prefer" would dial a sleeping
// server twice, and fall back to plain text after any failure.
func secured(dial Dialer, security *tls.Config, params connection.Params) pgconn.DialFunc {
	if dial == nil {
		dial = session.Dial
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil || security == nil {
			return conn, err
		}
		stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
		defer stop()
		var upgraded net.Conn
		if params.DirectTLS {
			// The server takes a direct handshake only with the protocol's name in it.
			direct := security.Clone()
			direct.NextProtos = []string{"postgresql"}
			upgraded, err = handshake(ctx, conn, direct)
		} else {
			upgraded, err = negotiate(ctx, conn, address, security, params.NeedsTLS())
		}
		if err != nil {
			_ = conn.Close()
			return nil, err
		}
		return upgraded, nil
	}
}

func negotiate(ctx context.Context, conn net.Conn, address string, security *tls.Config, required bool) (net.Conn, error) {
	request, _ := (&pgproto3.SSLRequest{}).Encode(nil)
	if _, err := conn.Write(request); err != nil {
		return nil, err
	}
	var answer [1]byte
	if _, err := io.ReadFull(conn, answer[:]); err != nil {
		return nil, err
	}
	switch answer[0] {
	case 'S':
		return handshake(ctx, conn, security)
	case 'N':
		if required {
			return nil, session.NoTLS()
		}
		return conn, nil
	case 'E':
		// The text is not read: it comes before TLS, so anyone could have written it.
		return nil, failure.New(failure.Transient, failure.CodeUnreachable, "The server turned the connection away before the login")
	}
	return nil, failure.New(failure.Permanent, "", "What answers at %s is not PostgreSQL", address).
		WithHint("Check the host and port.")
}

func handshake(ctx context.Context, conn net.Conn, security *tls.Config) (net.Conn, error) {
	upgraded := tls.Client(conn, security)
	err := upgraded.HandshakeContext(ctx)
	if err != nil && networkFault(err) == "" {
		return nil, session.TLSFailure(err)
	}
	return upgraded, err
}
