// Package compare_test holds the builtin engine against Prisma's own, on PostgreSQL.
package compare_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// Each archive in testdata is a schema folder. Lines that start with "-" are there only before the
// edit, and those with "+" only after it.
func TestOwnSchemas(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			before, after := unpack(t, archive, "-", "+"), unpack(t, archive, "+", "-")

			ours, _ := pushWithBoth(t, before)
			requirePrismaIdle(t, ours, before)

			require.NotEmpty(t, ourPush(t, ours, after), "the edit changes nothing")
			assert.Empty(t, ourPlan(t, ours, after), "we would change our own database after the edit")
			requirePrismaIdle(t, ours, after)
		})
	}
}

// This CLI creates a schema's extensions again on every push, so it is never idle with them.
func TestExtensions(t *testing.T) {
	t.Parallel()
	pushWithBoth(t, "testdata/extensions.prisma")
}

func TestExtraSchemas(t *testing.T) {
	paths := filepath.SplitList(os.Getenv("DBMIGRATE_COMPARE_SCHEMAS"))
	if len(paths) == 0 {
		t.Skip("DBMIGRATE_COMPARE_SCHEMAS names no schemas")
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			if !filepath.IsAbs(path) {
				path = filepath.Join("..", "..", path)
			}
			path = forPrisma6(t, path)
			ours, theirs := pushWithBoth(t, path)
			// Prisma never settles on some schemas, such as one whose dbgenerated default the server respells.
			if prismaPush(t, ours, path) {
				assert.True(t, prismaPush(t, theirs, path), "Prisma changed our database, and not its own")
				assert.Equal(t, dump(t, theirs), dump(t, ours), "Prisma changed the two databases differently")
			}
		})
	}
}

// Without this, a comparison that could see nothing would pass.
func TestADifferenceIsSeen(t *testing.T) {
	t.Parallel()
	schema := filepath.Join(t.TempDir(), "schema.prisma")
	require.NoError(t, os.WriteFile(schema, []byte(datasource+"model T {\n id Int @id\n n Int @default(1)\n}\n"), 0o600))
	url := dbtest.Postgres(t).NewDatabase(t)
	ourPush(t, url, schema)
	pushed := dump(t, url)

	dbtest.Exec(t, url, `ALTER TABLE "T" ALTER n SET DEFAULT 2`)
	assert.NotEqual(t, pushed, dump(t, url))
	assert.NotEmpty(t, ourPlan(t, url, schema))
	assert.True(t, prismaPush(t, url, schema))
	assert.Equal(t, pushed, dump(t, url))
}

// pushWithBoth has each engine push to an empty database, compares the two, and returns their URLs.
func pushWithBoth(t *testing.T, schema string) (ours, theirs string) {
	t.Helper()
	ours, theirs = dbtest.Postgres(t).NewDatabase(t), dbtest.Postgres(t).NewDatabase(t)
	prismaPush(t, theirs, schema)
	ourPush(t, ours, schema)
	assert.Equal(t, dump(t, theirs), dump(t, ours), "Prisma's database (expected) and ours (actual) differ")
	assert.Empty(t, ourPlan(t, theirs, schema), "we would change Prisma's database")
	return ours, theirs
}

func requirePrismaIdle(t *testing.T, url, schema string) {
	t.Helper()
	ours := dump(t, url)
	if prismaPush(t, url, schema) {
		assert.Equal(t, ours, dump(t, url), "our database (expected), and what Prisma made of it (actual)")
		require.Fail(t, "Prisma found something to do on our database")
	}
}

var (
	urlSetting      = regexp.MustCompile(`(?m)^\s*(url|directUrl|shadowDatabaseUrl)\s*=.*$`)
	providerSetting = regexp.MustCompile(`(?m)^\s*provider\s*=\s*"postgres(ql)?".*$`)
)

// forPrisma6 copies a schema with our URL in place of its own. Prisma 6 needs one, and Prisma 7's schemas have none.
func forPrisma6(t *testing.T, path string) string {
	t.Helper()
	files, err := psl.Read(path)
	require.NoError(t, err)
	dir := t.TempDir()
	for i, file := range files {
		text := providerSetting.ReplaceAllString(urlSetting.ReplaceAllString(file.Text, ""), "$0\n  url = env(\"DATABASE_URL\")")
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%03d-%s", i, filepath.Base(file.Name))), []byte(text), 0o600))
	}
	return dir
}

const datasource = "datasource db {\n provider = \"postgresql\"\n url = env(\"DATABASE_URL\")\n}\n"

// unpack writes one version of an archive's files, and returns their folder.
func unpack(t *testing.T, archive *txtar.Archive, keep, omit string) string {
	t.Helper()
	dir := t.TempDir()
	for _, file := range archive.Files {
		var text strings.Builder
		for line := range strings.Lines(string(file.Data)) {
			if !strings.HasPrefix(line, omit) {
				text.WriteString(strings.TrimPrefix(line, keep))
			}
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, file.Name), []byte(text.String()), 0o600))
	}
	return dir
}
