package socket

import (
	"context"
	"errors"
	"io"
	"net"
	"os"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

func connectFailure(address string, err error) *failure.Error {
	if classified, ok := errors.AsType[*failure.Error](err); ok {
		return classified
	}
	if classified := rejected(err, 0); classified != nil {
		if classified.Asleep {
			classified.Code = failure.CodeUnreachable
			classified.Message = failure.Unreachable(address, classified.Message).Message
		}
		return classified
	}
	if why := networkFault(err); why != "" {
		return failure.Unreachable(address, why)
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok {
		return tlsFailure(alert)
	}
	return failure.New(failure.Permanent, "", "Can't log in at %s: %v", address, errors.Unwrap(err))
}

// statementFailure classifies the error of a call whose first index statements succeeded.
func statementFailure(address string, err error, index int) *failure.Error {
	if classified := rejected(err, index); classified != nil {
		return classified
	}
	why := networkFault(err)
	if why == "" {
		return failure.From(err)
	}
	lost := failure.New(failure.Transient, failure.CodeClosed, "Lost the connection to %s: %s", address, why)
	lost.Asleep, lost.Cause = true, err
	return lost
}

// rejected returns nil unless the server sent the error.
func rejected(err error, index int) *failure.Error {
	sent, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return nil
	}
	return postgres.Classify(&session.Error{Index: index, State: sent.Code, Message: sent.Message, Position: int(sent.Position)})
}

// networkFault says briefly what the network did, or nothing if err is not its doing.
func networkFault(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "the name does not resolve (" + lookup.Err + ")"
	}
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return "timed out"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, pgconn.ErrConnClosed):
		return "the server closed the connection"
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return call.Err.Error()
	}
	// crypto/tls reports its alerts as operations of these two names.
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op != "remote error" && operation.Op != "local error" {
		return operation.Err.Error()
	}
	return ""
}

func tlsFailure(err error) *failure.Error {
	return failure.New(failure.Permanent, failure.CodeTLS, "Error opening a TLS connection: %v", err).
		WithHint("Check the host's name, and give the server's CA as connection.caCert or the URL's sslrootcert.")
}
