package prismacli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
)

func TestPrisma8sErrorsAreSortedByTheirState(t *testing.T) {
	const connecting = "DRIVER.CONNECTION_FAILED"
	for _, c := range []struct {
		code, meta, why string
		kind            failure.Kind
		sorted          string
	}{
		{connecting, `"sqlState":"ECONNREFUSED"`, "connect ECONNREFUSED", failure.Transient, failure.CodeUnreachable},
		{connecting, `"sqlState":"57P03"`, "the database system is starting up", failure.Transient, failure.CodeUnreachable},
		{connecting, `"sqlState":"EPIPE"`, "write EPIPE", failure.Transient, failure.CodeClosed},
		{connecting, "", "Connection terminated unexpectedly", failure.Transient, failure.CodeClosed},
		{connecting, `"sqlState":"28P01"`, "password authentication failed", failure.Permanent, failure.CodeCredentials},
		{connecting, `"sqlState":"SELF_SIGNED_CERT_IN_CHAIN"`, "self-signed certificate", failure.Permanent, connecting},
		{"MIGRATION.EXECUTION_FAILED", `"connectionLost":true`, "gone", failure.Transient, failure.CodeClosed},
		{"MIGRATION.EXECUTION_FAILED", `"sqlState":"40P01"`, "deadlock detected", failure.Transient, ""},
		{"MIGRATION.EXECUTION_FAILED", `"sqlState":"P0001"`, "connection refused", failure.Permanent, "MIGRATION.EXECUTION_FAILED"},
		{"CLI.UNEXPECTED", "", "Unexpected error during migrate: Connection terminated unexpectedly", failure.Transient, failure.CodeClosed},
		{"CLI.UNEXPECTED", "", "no such value: connection refused", failure.Permanent, "CLI.UNEXPECTED"},
		{"MIGRATION.CHANGE_POLICY_FORBIDS", "", "only migrations", failure.Forbidden, "MIGRATION.CHANGE_POLICY_FORBIDS"},
	} {
		printed := "a config's line\n" +
			`{"kind":"result","envelope":{"error":{"code":"` + c.code + `","why":"` + c.why + `","meta":{` + c.meta + "}}}}"
		problem := readOutcome([]byte(printed)).Error.classify(strings.TrimSpace)
		assert.Equal(t, []any{c.kind, c.sorted}, []any{problem.Kind, problem.Code}, c.why)
		assert.Contains(t, problem.Message, c.why)
	}
}

func TestPrisma8GetsTheURLOnlyInItsEnvironmentAndMayAnswerAtLength(t *testing.T) {
	dir := t.TempDir()
	config, record := filepath.Join(dir, "prisma.config.ts"), filepath.Join(dir, "record")
	require.NoError(t, os.WriteFile(config, []byte("export default { orm: {} }"), 0o600))
	answer := `{"kind":"result","envelope":{"result":{"plan":"` + strings.Repeat("x", 50_000) + `","dataLoss":[{"text":"User.nick"}]}}}`
	script := `for last; do :; done; { echo "$@"; cat "$last"; } >>'` + record +
		`'; echo "$DBMIGRATE_PRISMA_URL" >'` + record + ".url'; echo '" + answer + "'"
	engine, err := New(Options{Command: prismatest.Fake(t, "8.0.0", script), SchemaText: "{}", ConfigFile: config, AcceptDataLoss: true})
	require.NoError(t, err)
	const url = "postgresql://app:hunter2@127.0.0.1/app"
	result, err := engine.Apply(t.Context(), url)
	require.NoError(t, err)
	assert.Len(t, result.Warnings, 1)
	seen, _ := os.ReadFile(record)
	assert.Contains(t, string(seen), "db update --delete=User.nick --json")
	assert.NotContains(t, string(seen), "hunter2")
	seen, _ = os.ReadFile(record + ".url")
	assert.Equal(t, url+"\n", string(seen))
}
