package socket

import (
	"errors"
	"net"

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
		return session.TLSFailure(alert)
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
	return session.Lost(address, why, err)
}

// rejected returns nil unless the server sent the error.
func rejected(err error, index int) *failure.Error {
	sent, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return nil
	}
	return postgres.Classify(&session.Error{
		Index: index, State: sent.Code, Message: sent.Message, Position: int(sent.Position), Routine: sent.Routine,
	})
}

func networkFault(err error) string { return session.NetworkFault(err, pgconn.ErrConnClosed) }
