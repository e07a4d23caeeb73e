package postgres

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Classify sorts a server's rejection by its SQLSTATE, and by its text only where a proxy gives
// one state to many causes. The rejection stays in the error's chain. It takes no DETAIL, which
// can hold the values of rows.
func Classify(rejection *session.Error) *failure.Error {
	classified := classifyState(rejection.State, strings.ToLower(rejection.Message))
	classified.Message, classified.Cause = rejection.Error(), rejection
	return &classified
}

func classifyState(state, message string) failure.Error {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	// PgBouncer reports all of its own errors as 08P01, and Neon's proxy as XX000.
	proxy := state == "08P01" || state == "XX000"
	switch {
	case state == "28000" && says("pg_hba.conf", "connection is insecure", "requires tls"):
		return failure.Error{
			Kind: failure.Permanent, Code: failure.CodeDenied,
			Hint: "Check that the server admits this user from this machine, and whether it needs sslmode=require.",
		}
	case strings.HasPrefix(state, "28"), proxy && says("authentication failed", "no such user"):
		return failure.Error{Kind: failure.Permanent, Code: failure.CodeCredentials, Hint: "Check the user name and the password."}
	case state == "3D000", proxy && says("no such database"):
		return failure.Error{Kind: failure.Permanent, Code: failure.CodeNoDatabase}
	case state == "42501":
		return failure.Error{Kind: failure.Permanent, Code: failure.CodeDenied, Hint: "Grant the privilege, or connect as the owner."}
	case state == "57014":
		return failure.Error{
			Kind: failure.Permanent, Code: failure.CodeQueryTimeout,
			Hint: "Check statement_timeout for this user and database, and whether someone cancelled the statement.",
		}
	case state == "25P04":
		return failure.Error{Kind: failure.Permanent, Code: failure.CodeQueryTimeout, Hint: "Check transaction_timeout for this user and database."}
	case proxy && says("unsupported startup parameter", "quota"):
		return failure.Error{Kind: failure.Permanent}

	case state == "53300", proxy && says("no more connections", "too many connection", "query_wait_timeout"):
		return failure.Error{Kind: failure.Transient, Hint: "The server has no connection to spare."}
	case state == "57P03", state == "XX000" && says("compute node", "control plane"), proxy && says("server login has been failing"):
		return failure.Error{Kind: failure.Transient, Code: failure.CodeUnreachable, Asleep: true}
	case state == "57P01", state == "57P02", strings.HasPrefix(state, "08"):
		return failure.Error{Kind: failure.Transient, Code: failure.CodeClosed, Asleep: true}
	case state == "57P05", state == "25P03":
		return failure.Error{Kind: failure.Transient, Code: failure.CodeClosed}
	case state == "25006":
		return failure.Error{Kind: failure.Transient, Hint: "That passes after a failover. If it lasts, the host is a reader: use the writer's."}
	case state == "55P03":
		return *failure.Blocked("")
	case state == "53200" && says("shared memory"):
		return failure.Error{Kind: failure.Transient, Hint: "The server's table of locks is full. If that lasts, raise max_locks_per_transaction."}
	case state == "40001", state == "40P01":
		return failure.Error{Kind: failure.Transient}
	}
	return failure.Error{Kind: failure.Permanent}
}
