package formats_test

import (
	"fmt"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGoosesDirectives(t *testing.T) {
	t.Setenv("GOOSE_TEST_WORD", "from-the-environment")
	f := &fixture{Database: pushtest.Postgres(t), t: t}
	f.settings.Placeholders = map[string]string{"GIVEN": "given"}
	result := f.apply(files{"1_a.sql": `-- a comment
--+goose UP
-- +goose StatementBegin
CREATE FUNCTION f() RETURNS text LANGUAGE sql AS $$ SELECT '${raw}'; $$
-- +goose StatementEnd
CREATE TABLE t AS SELECT f() AS n UNION SELECT
-- +goose ENVSUB ON
'$GOOSE_TEST_WORD ${GIVEN} ${UNSET:-default} $$';
-- +goose ENVSUB OFF
`})
	assert.Equal(t, "${raw} from-the-environment given default $", f.values(`SELECT n FROM t ORDER BY n COLLATE "C"`))
	assert.NotContains(t, fmt.Sprint(result.Statements, result.Ran), "from-the-environment")

	for want, script := range map[string]string{
		"SQL before its line":          "SELECT 1;\n-- +goose Up",
		"has no StatementEnd":          "-- +goose Up\n-- +goose StatementBegin\nSELECT 1;\n-- +goose Down\n-- +goose StatementEnd",
		"line 2 has a directive":       "-- +goose Up\n-- +goose StatmentBegin",
		`no line "-- +goose Up"`:       "-- +goose Down\n-- +goose Up",
		"variable UNSET, which has no": "-- +goose Up\n-- +goose ENVSUB ON\nSELECT ${UNSET};",
		"failed at line 5":             "-- +goose Up\n-- +goose StatementBegin\nSELECT 1\n-- +goose StatementEnd\nSELECT nope;",
		"before line 3 were committed": "-- +goose Up\nSELECT 1;\nSELECT nope;\n-- +goose Down\n-- +goose NO TRANSACTION",
	} {
		assert.ErrorContains(t, f.try(files{"1_a.sql": "-- +goose Up", "2_b.sql": script}), want)
	}
}

func TestDbmatesDirectives(t *testing.T) {
	f := onPostgres(t)
	all := files{
		"003x.sql": "--   migrate:up\n" + create, "10_a.sql": "-- why\n-- migrate:up transaction:false\nVACUUM t;\n-- migrate:down",
		"2_b.sql": "-- migrate:up\n-- migrate:down transaction:false\n" + down,
	}
	assert.Equal(t, []string{"003x.sql", "10_a.sql", "2_b.sql"}, f.apply(all).Migrations)
	assert.Equal(t, "003 10 2", f.values(layouts["dbmate"].rows))
	for want, script := range map[string]string{
		"it needs one line": "-- migrate:up\n-- migrate:down\n-- migrate:up\n-- migrate:down", "SQL before": "SELECT 1;\n-- migrate:up",
	} {
		assert.ErrorContains(t, f.try(all.with(files{"4_c.sql": script})), want)
	}
}

func TestDrizzlesBreakpointsAndTheUpgradeOfItsTable(t *testing.T) {
	onEachServer(t, func(t *testing.T, f *fixture) {
		first := "CREATE TABLE t (n int)--> statement-breakpoint\nINSERT INTO t VALUES (1);--> statement-breakpoint\n"
		f.apply(layouts["drizzle 0"].folder(first, insert(2)))
		require.ErrorContains(t, f.try(layouts["drizzle 1"].folder(first)), "match no migration")
		assert.Len(t, f.apply(layouts["drizzle 1"].folder(first, insert(2), insert(3))).Migrations, 1)
		assert.Equal(t, "1 2 3", f.values(rows))
		assert.Equal(t, "1 2 3", f.values(layouts["drizzle 1"].rows))
		assert.Equal(t, "1", f.values("SELECT count(applied_at) FROM DRIZZLE"))
	})
}

func TestADrizzleHistoryOfOnlyItsLatestRowIsABaseline(t *testing.T) {
	f := onPostgres(t)
	f.apply(layouts["drizzle 0"].folder("", create))
	result := f.apply(layouts["drizzle 0"].folder("SELECT nope", create, insert(3)))
	assert.Equal(t, []string{"0003_step"}, result.Migrations)
	assert.Regexp(t, `(?s)taken as applied.*0001_step`, warnings(result))
}

func TestAMigrationThatDrizzleWouldSkipForAStrangeRowIsRefused(t *testing.T) {
	f := onPostgres(t)
	f.apply(layouts["drizzle 0"].folder(create, "", insert(3)))
	require.ErrorContains(t, f.try(layouts["drizzle 0"].folder(create, insert(2))), "later ones have, so nothing was run\n  0002_step")
}
