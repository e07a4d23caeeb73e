package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestWaysAroundARefusal(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	s.declare(object{"schemaText": users("fullName String", "nickname String?", "age Int"), "databaseUrl": url})
	s.ok(up...)
	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'Ada Lovelace', 'Ada', 36); CREATE TABLE audit_log AS SELECT 1 AS n`)

	inputs := object{
		"schemaText": users("name String"), "databaseUrl": url,
		"renames": object{"User.fullName": "User.name"}, "ignoreTables": []string{"audit_*"}, "acceptDataLossFor": []string{"User.nickname"},
	}
	s.declare(inputs)
	assert.Contains(t, s.fails("preview"), `"User.age"`)

	inputs["keepRemoved"] = true
	s.declare(inputs)
	assert.Contains(t, s.ok(up...), "matches no loss")
	assert.Equal(t, [][]string{{"Ada Lovelace", "Ada", "36"}}, dbtest.Query(t, url, `SELECT name, nickname, age FROM "User"`))
	s.ok(append(refresh, "--expect-no-changes")...)

	inputs["keepRemoved"], inputs["acceptDataLossFor"] = false, []string{"User.nickname", "User.age"}
	s.declare(inputs)
	s.ok(up...)
	assert.Equal(t, []string{"User.id", "User.name", "audit_log.n"}, columns(t, url))

	inputs["ignoreTables"] = []string{"audit_["}
	s.declare(inputs)
	assert.Contains(t, s.fails("preview"), "is not a pattern")
}
