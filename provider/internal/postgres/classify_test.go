package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

func TestClassify(t *testing.T) {
	const transient, permanent = failure.Transient, failure.Permanent
	for _, c := range []struct {
		state, message string
		kind           failure.Kind
		code           string
		asleep         bool
	}{
		{"28P01", "password authentication failed", permanent, "P1000", false},
		{"28000", `role "tls" does not exist`, permanent, "P1000", false},
		{"28000", "no pg_hba.conf entry for host", permanent, "P1010", false},
		{"3D000", "no database", permanent, "P1003", false},
		{"42501", "permission denied", permanent, "P1010", false},
		{"57014", "canceling statement", permanent, "P1008", false},
		{"57P03", "starting up", transient, "P1001", true},
		{"57P01", "terminating connection", transient, "P1017", true},
		{"08006", "connection failure", transient, "P1017", true},
		{"53300", "too many clients", transient, "", false},
		{"55P03", "lock timeout", transient, "P2034", false},
		{"40001", "could not serialize", transient, "", false},
		{"40P01", "deadlock", transient, "", false},
		{"25006", "read-only transaction", transient, "", false},
		{"53100", "disk full", permanent, "", false},
		{"08P01", "SASL authentication failed", permanent, "P1000", false},
		{"08P01", "no more connections allowed (max_client_conn)", transient, "", false},
		{"08P01", "unsupported startup parameter: options", permanent, "", false},
		{"XX000", "Couldn't connect to compute node", transient, "P1001", true},
		{"XX000", "cache lookup failed", permanent, "", false},
		// The user's own words, quoted by the server, decide nothing.
		{"42703", `column "compute node, too many connections" does not exist`, permanent, "", false},
	} {
		rejection := &session.Error{State: c.state, Message: c.message}
		got := postgres.Classify(rejection)
		assert.Equal(t, []any{c.kind, c.code, c.asleep}, []any{got.Kind, got.Code, got.Asleep}, c.message)
		assert.Equal(t, c.message+" (SQLSTATE "+c.state+")", got.Message)
		assert.ErrorIs(t, got, rejection)
	}
}
