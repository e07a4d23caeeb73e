package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

func TestAnIndexWithNullsNotDistinctIsHandMade(t *testing.T) {
	db := pushtest.Postgres(t)
	if db.Query(t, "SELECT current_setting('server_version_num')::int < 150000")[0][0] == "t" {
		t.Skip("NULLS NOT DISTINCT came with PostgreSQL 15")
	}
	db.Query(t, `CREATE TABLE "Tag" (id int PRIMARY KEY, a int, b int);
		CREATE UNIQUE INDEX strict ON "Tag" (a) NULLS NOT DISTINCT; CREATE UNIQUE INDEX plain ON "Tag" (b)`)
	result := db.Converge(t, db.Open(t), "model Tag {\n id Int @id\n a Int?\n b Int?\n}", push.Options{})
	assert.Equal(t, []string{`DROP INDEX "plain"`}, result.Statements)
}
