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
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
)

// modelStart matches the first line of a model. A table whose name starts with "fixed" can take no new column.
var modelStart = regexp.MustCompile(`(?m)^model (\w+) \{$`)

// Each script in testdata/pulled makes a database by hand, with every feature of some chapter of PostgreSQL's manual.
func TestPulledSchemaPlansNothing(t *testing.T) {
	scripts, err := filepath.Glob("testdata/pulled/*.sql")
	require.NoError(t, err)
	require.NotEmpty(t, scripts)
	for _, path := range scripts {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			script, err := os.ReadFile(path)
			require.NoError(t, err)
			url := dbtest.Postgres(t).NewDatabase(t)
			dbtest.Exec(t, url, string(script))
			pulled, before := prismaPull(t, url), dump(t, url)
			require.Empty(t, ourPlan(t, url, schemaFile(t, pulled)))

			// The second step rewrites each table, and so builds all that is on it again.
			for _, field := range []string{"extra Int?", "extra BigInt?", "extra String?", ""} {
				edited := modelStart.ReplaceAllStringFunc(pulled, func(line string) string {
					if strings.HasPrefix(line, "model fixed") {
						return line
					}
					return line + "\n  " + field
				})
				require.NotEmpty(t, ourPush(t, url, schemaFile(t, edited)))
			}
			require.Equal(t, before, dump(t, url))
		})
	}
}

func prismaPull(t *testing.T, url string) string {
	t.Helper()
	empty := schemaFile(t, strings.Replace(datasource, "}", " schemas = [\"public\", \"side\"]\n}", 1))
	command := append(prismatest.Command(t), "db", "pull", "--schema", empty)
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "DATABASE_URL="+url)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "prisma db pull:\n%s", output)
	pulled, err := os.ReadFile(empty)
	require.NoError(t, err)
	return string(pulled)
}

func schemaFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "schema.prisma")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
