package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSQLiteBesideTheSchema(t *testing.T) {
	s := newStack(t)
	path := filepath.Join(s.Dir, "prisma", "data", "мой #1.db")
	s.write("prisma/schema.prisma", strings.Replace(users("name String"), "postgresql", "sqlite", 1))
	s.declare(object{"schemaPath": "prisma/schema.prisma", "databaseUrl": "file:./data/мой #1.db"})
	assert.Contains(t, s.ok("preview"), `CREATE TABLE "User"`)
	assert.NoFileExists(t, path)
	s.ok(up...)

	require.NoError(t, os.Truncate(path, 0))
	s.ok(refresh...)
	assert.Regexp(t, "CREATE TABLE", s.app().Outputs.Drift)

	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("some other file\n", 99)), 0o600))
	assert.Regexp(t, "permanent.*not a", s.fails(up...))
}

func TestARelativeFileMovesWithTheSchema(t *testing.T) {
	s := newStack(t)
	for _, folder := range []string{"here", "there"} {
		s.write(folder+"/schema.prisma", strings.Replace(users(), "postgresql", "sqlite", 1))
		s.declare(object{"schemaPath": folder, "databaseUrl": "file:dev.db"})
		s.ok(up...)
		assert.FileExists(t, filepath.Join(s.Dir, folder, "dev.db"))
	}
	s.ok("preview", "--expect-no-changes")
}
