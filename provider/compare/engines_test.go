package compare_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

func migration(t *testing.T, url, schema string) *migrate.Migration {
	t.Helper()
	settings := settings.Settings{DatabaseURL: url, SchemaPath: schema}
	source, err := source.Load(settings)
	require.NoError(t, err)
	m, err := migrate.New(settings, source, migrate.Options{})
	require.NoError(t, err)
	return m
}

func ourPush(t *testing.T, url, schema string) []string {
	t.Helper()
	outcome, err := migration(t, url, schema).Apply(t.Context())
	require.NoError(t, err)
	return outcome.Statements
}

func ourPlan(t *testing.T, url, schema string) []string {
	t.Helper()
	outcome, err := migration(t, url, schema).Plan(t.Context())
	require.NoError(t, err)
	return outcome.Statements
}

// prismaPush runs "prisma db push", and tells whether it found something to do. On the WebAssembly
// engine, "migrate diff" cannot look at a database.
func prismaPush(t *testing.T, url, schema string) (acted bool) {
	t.Helper()
	command := append(prismatest.Command(t), "db", "push", "--skip-generate", "--schema", schema)
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "DATABASE_URL="+url)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "prisma db push:\n%s", output)
	return !strings.Contains(string(output), "already in sync")
}

// restrictKey is a line of pg_dump's that is random on each run.
var restrictKey = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`)

func dump(t *testing.T, url string) string {
	t.Helper()
	pgDump, err := exec.LookPath(filepath.Join(dbtest.Postgres(t).Bin, "pg_dump"))
	if err != nil {
		dbtest.Missing(t, "this PostgreSQL has no pg_dump: "+err.Error())
	}
	cmd := exec.CommandContext(t.Context(), pgDump, "--schema-only", strings.Replace(url, ":"+dbtest.Password, "", 1))
	cmd.Env = append(os.Environ(), "PGPASSWORD="+dbtest.Password)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return restrictKey.ReplaceAllString(string(output), "")
}
