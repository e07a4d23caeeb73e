package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestTheConfigsExternalTablesAreContent(t *testing.T) {
	s := newStack(t)
	url := dbtest.Postgres(t).NewDatabase(t)
	dbtest.Exec(t, url, "CREATE TABLE inbox (n int); CREATE TABLE mirror (n int)")
	config := func(external string) {
		s.write("prisma.config.ts", `export default { schema: "db", tables: { external: `+external+` }, datasource: { url: env("URL") } };`)
	}
	s.write("db/schema.prisma", users())
	config(`["public.inbox", "public.mirror"]`)
	s.declare(object{"schemaPath": "prisma.config.ts", "databaseUrl": object{"fn::secret": url}})
	s.ok(up...)
	s.ok(refresh...)
	assert.Empty(t, s.app().Outputs.Drift)

	config(`["public.mirror", /* ours */ "public.inbox"]`)
	s.declare(object{"schemaPath": "db/schema.prisma", "databaseUrl": object{"fn::secret": url}})
	s.ok("preview", "--expect-no-changes")

	config(`owned()`)
	assert.Contains(t, s.fails(up...), "ignoreTables")

	config(`["public.inbox"]`)
	s.ok(up...)
	assert.Equal(t, [][]string{{"t", "f"}}, dbtest.Query(t, url, "SELECT to_regclass('mirror') IS NULL, to_regclass('inbox') IS NULL"))
}
