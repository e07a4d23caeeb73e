//go:build cdk

package cdk_test

import (
	"os"
	"path"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestLifeOfAStack(t *testing.T) {
	t.Parallel()
	const updating, rollingBack = "UPDATE_IN_PROGRESS", "UPDATE_ROLLBACK_IN_PROGRESS"
	url := dbtest.Postgres(t).NewDatabase(t)
	version := func(fields string, acceptDataLoss bool) props {
		return props{
			"database": path.Base(url), "acceptDataLoss": acceptDataLoss,
			"schemaText": "datasource db {\n provider = \"postgresql\"\n}\nmodel Note {\n id Int @id\n" + fields + "\n}\n",
		}
	}
	triggered := version("body String?", false)
	triggered["triggers"] = []any{1}
	s := newStack(t, url, map[string]props{
		"old": version("", false), "old, accepting": version("", true),
		"new": version("body String?", false), "new again": version("body String?", false), "triggered": triggered,
		"impossible": version("body String?\nowner String", false),
	})
	// step sends a request, and checks its outcome and the rows that it leaves.
	step := func(name, status, requestType, version, outcome string, polls int, rows string) response {
		t.Log(name)
		answer := s.send(t, status, requestType, version)
		require.Equal(t, outcome, answer.Status, answer.Reason)
		require.Equal(t, polls, answer.polls)
		require.Equal(t, [][]string{{rows}}, dbtest.Query(t, url, `SELECT string_agg(n::text, '') FROM "Note" n`))
		if outcome == "SUCCESS" && requestType != "Delete" {
			assert.Contains(t, answer.Data, "schemaHash", "a missing attribute fails the resources that use it")
			assert.Contains(t, answer.Data, "snapshotId")
		}
		assert.NotContains(t, answer.Reason+s.handler.Logs(), dbtest.Password)
		return answer
	}

	created := step("create", "CREATE_IN_PROGRESS", "Create", "old", "SUCCESS", 1, "")
	dbtest.Exec(t, url, `INSERT INTO "Note" VALUES (1)`)
	updated := step("update", updating, "Update", "new", "SUCCESS", 1, "(1,)")
	assert.NotEqual(t, created.Data["schemaHash"], updated.Data["schemaHash"])
	dbtest.Exec(t, url, `UPDATE "Note" SET body = 'kept'`)

	assert.Equal(t, s.releases["new"].Properties, s.releases["new again"].Properties, "with no change, CloudFormation sends nothing")
	assert.NotEqual(t, s.releases["new"].Properties, s.releases["triggered"].Properties)
	again := step("a trigger, and nothing to do", updating, "Update", "triggered", "SUCCESS", 1, "(1,kept)")
	assert.EqualValues(t, updated.Data["schemaHash"], again.Data["schemaHash"])
	manual := s.handler.Invoke([]byte(`{"command": "plan"}`))
	assert.False(t, manual.Failed, "a manual call has its settings from the template: %s", manual.Payload)

	failed := step("our own failure", updating, "Update", "impossible", "FAILED", 1, "(1,kept)")
	assert.Contains(t, failed.Reason, "Note.owner")
	step("its rollback", rollingBack, "Update", "new", "SUCCESS", 0, "(1,kept)")
	step("a rollback for another resource", rollingBack, "Update", "old", "SUCCESS", 0, "(1,kept)")
	s.current = "new"
	step("the same with acceptDataLoss", rollingBack, "Update", "old, accepting", "SUCCESS", 0, "(1,kept)")

	s.current = "new"
	refused := step("a revert on purpose", updating, "Update", "old", "FAILED", 1, "(1,kept)")
	assert.Regexp(t, `(?s)forbidden.*Note\.body`, refused.Reason)
	s.current = "new"
	step("an approved revert", updating, "Update", "old, accepting", "SUCCESS", 1, "(1)")
	step("delete", "DELETE_IN_PROGRESS", "Delete", "old, accepting", "SUCCESS", 0, "(1)")
}

func TestAStackDeploysMigrations(t *testing.T) {
	t.Parallel()
	url, folder := dbtest.Postgres(t).NewDatabase(t), t.TempDir()
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{"0_init/migration.sql": {Data: []byte("CREATE TABLE note (id int);\r\n")}}))
	s := newStack(t, url, map[string]props{"first": {"database": path.Base(url), "migrationsPath": folder}})
	answer := s.send(t, "CREATE_IN_PROGRESS", "Create", "first")
	require.Equal(t, "SUCCESS", answer.Status, answer.Reason)
	assert.Equal(t, [][]string{{"0_init"}},
		dbtest.Query(t, url, "TABLE note; SELECT migration_name FROM _prisma_migrations WHERE finished_at IS NOT NULL"))
}

func TestAStackKeepsWhatTheProjectDoesNotOwn(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t).NewDatabase(t)
	dbtest.Exec(t, url, `CREATE TABLE inbox (n int); CREATE TYPE mood AS ENUM ('calm')`)
	version := func(config, schemaPath string, ignoreTables ...string) props {
		root := t.TempDir()
		require.NoError(t, os.CopyFS(root, fstest.MapFS{
			"prisma.config.ts":    {Data: []byte(`export default { ` + config + `, schema: "db", enums: { external: ["public.mood"] } };`)},
			"db/main.prisma":      {Data: []byte("datasource db {\n provider = \"postgresql\"\n}\n")},
			"db/more/note.prisma": {Data: []byte("model Note {\n id Int @id\n}\n")},
		}))
		return props{"database": path.Base(url), "schemaPath": path.Join(root, schemaPath),
			"ignoreTables": append([]string{}, ignoreTables...)}
	}
	const listed = `tables: { external: ["public.inbox"] }`
	s := newStack(t, url, map[string]props{
		"whole": version(listed, "prisma.config.ts"), "part": version(listed, "db/main.prisma"),
		"hidden": version("...base()", "db"), "replaced": version("tables: owned()", "db", "inbox"),
	})
	answer := s.send(t, "CREATE_IN_PROGRESS", "Create", "whole")
	require.Equal(t, "SUCCESS", answer.Status, answer.Reason)
	assert.Contains(t, s.send(t, "UPDATE_IN_PROGRESS", "Update", "part").Reason, "more/note.prisma declares it")
	assert.Contains(t, s.send(t, "UPDATE_IN_PROGRESS", "Update", "hidden").Reason, "drop table inbox: tables.external is not known")
	assert.Equal(t, "SUCCESS", s.send(t, "UPDATE_IN_PROGRESS", "Update", "replaced").Status)
	assert.Empty(t, dbtest.Query(t, url, `SELECT 'calm'::mood FROM inbox, "Note"`))
}
