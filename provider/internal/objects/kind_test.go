package objects

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

func TestKindOf(t *testing.T) {
	for _, c := range []struct {
		syntax  sqlscan.Dialect
		sql     string
		kind    Kind
		dropped bool
	}{
		{sqlscan.PostgreSQL, "DROP MATERIALIZED VIEW v", MaterializedView, true},
		{sqlscan.PostgreSQL, "create /* A comment may be as long as its writer likes, and longer still. */ view v AS SELECT 1", View, false},
		{sqlscan.PostgreSQL, "CREATE OR REPLACE CONSTRAINT TRIGGER t", Trigger, false},
		{sqlscan.PostgreSQL, "REVOKE ALL ON v FROM PUBLIC", Grant, false},
		{sqlscan.PostgreSQL, "CREATE TABLE view (id int)", "", false},
		{sqlscan.PostgreSQL, "ALTER VIEW v RENAME TO w", "", false},
		{sqlscan.MySQL, "CREATE OR REPLACE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW v AS SELECT 1", View, false},
	} {
		kind, dropped := KindOf(c.syntax, c.sql)
		assert.Equal(t, c.kind, kind, c.sql)
		assert.Equal(t, c.dropped, dropped, c.sql)
	}
}
