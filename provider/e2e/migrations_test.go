package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestVersionedMigrations(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	s.write("migrations/1_users/migration.sql", `CREATE TABLE "User" (id int);`)
	s.write("migrations/2_name/migration.sql", `ALTER TABLE "User" ADD name text;`)
	s.declare(object{"migrationsPath": "migrations", "databaseUrl": url})
	assert.Regexp(t, `(?s)2 migrations to run.*1_users.*CREATE TABLE.*2_name.*ADD name`, s.ok("preview"))
	s.ok(up...)
	first := s.app()
	assert.Equal(t, []string{"1_users", "2_name"}, first.Outputs.AppliedMigrations)

	dbtest.Exec(t, url, `DELETE FROM _prisma_migrations WHERE migration_name = '2_name'; ALTER TABLE "User" DROP name`)
	s.ok(refresh...)
	assert.Regexp(t, "2_name", s.app().Outputs.Drift)

	s.write("migrations/3_typo/migration.sql", "SELECT 1;\nALTER TABLE nowhere ADD x int;")
	assert.Regexp(t, `(?s)P3018.*3_typo.*line 2`, s.fails(up...))
	failed := s.app().Outputs
	assert.Equal(t, []string{"2_name"}, failed.AppliedMigrations)
	assert.Equal(t, "failed", failed.Status)
	assert.Equal(t, first.Outputs.SchemaHash, failed.SchemaHash)
}

func TestRefreshFindsThatTheMigratedDatabaseIsGone(t *testing.T) {
	s := newStack(t)
	s.write("migrations/1_users/migration.sql", `CREATE TABLE "User" (id int);`)
	s.declare(object{"migrationsPath": "migrations", "databaseUrl": "file:dev.db"})
	s.ok(up...)
	require.NoError(t, os.Remove(filepath.Join(s.Dir, "dev.db")))
	s.ok(refresh...)
	assert.Equal(t, []string{"-- the database does not exist"}, s.app().Outputs.Drift)
	s.ok(up...)
	assert.Equal(t, []string{"1_users"}, s.app().Outputs.AppliedMigrations)
}
