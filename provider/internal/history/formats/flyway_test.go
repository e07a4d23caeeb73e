package formats_test

import (
	"fmt"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const flywayRows = "SELECT installed_rank, version, description, type, script FROM flyway_schema_history ORDER BY 1"

func TestFlywaysVersionsRepeatablesAndBaselineScripts(t *testing.T) {
	onEachServer(t, func(t *testing.T, f *fixture) {
		all := files{
			"V1__old.sql": "SELECT nope", "B1.1__squashed.sql": create, "sub/V1_10__ten.SQL": insert(10), "V01.9.sql": insert(9),
			"R__b_view.sql": "INSERT INTO t VALUES (${n});", "R__a.sql": insert(1), "U1.9__undo.sql": down, ".old/V5__a.sql": "SELECT nope",
		}
		require.ErrorContains(t, f.try(all), `placeholders: {"n": "VALUE"}`)
		f.settings.Placeholders = map[string]string{"N": "2"}
		assert.Empty(t, f.apply(all).Warnings)
		assert.Equal(t, "1|1.1|squashed|SQL_BASELINE|B1.1__squashed.sql 2|01.9||SQL|V01.9.sql 3|1.10|ten|SQL|sub/V1_10__ten.SQL "+
			"4||a|SQL|R__a.sql 5||b view|SQL|R__b_view.sql", f.values(flywayRows))
		assert.Empty(t, f.apply(all).Migrations)

		f.settings.Placeholders["N"] = "3"
		assert.Equal(t, []string{"R__b_view.sql"}, f.apply(all).Migrations)
		assert.Equal(t, "1 2 3 9 10", f.values(rows))

		require.ErrorContains(t, f.try(all.with(files{"V01.9.sql": insert(8)})), "V01.9.sql was edited")
		delete(all, "V01.9.sql")
		require.ErrorContains(t, f.try(all), "V01.9.sql was applied, and is not in the folder")
	})
}

func TestFlywaysCallbacksAndConfFiles(t *testing.T) {
	f := onPostgres(t)
	log := func(text string) string { return "INSERT INTO public.log (said) VALUES ('" + text + "');" }
	all := files{
		"beforeMigrate.sql":     "CREATE TABLE IF NOT EXISTS log (id serial, said text);" + log("before"),
		"beforeEachMigrate.sql": "SET LOCAL app.step = 'inside';", "afterEachMigrate__b.sql": log("each"),
		"afterMigrateApplied.sql": log("applied"), "afterMigrate.sql": log("after:${flyway:defaultSchema}"),
		"afterMigrateError.sql": log("error"), "beforeClean.sql": down,
		"V1__a.sql": "INSERT INTO log (said) VALUES (current_setting('app.step')); SET search_path = pg_catalog;",
		"V2__b.sql": "INSERT INTO log (said) VALUES ('${raw}');", "V2__b.sql.conf": "placeholderReplacement = false\r\n",
		"V3__c.sql": "SELECT nope", "V3__c.sql.conf": "shouldExecute=false",
	}
	result := f.apply(all)
	assert.Equal(t, []string{"V1__a.sql", "V2__b.sql"}, result.Migrations)
	assert.Equal(t, "The callback afterMigrateError.sql is not run, since its event is not supported.", warnings(result))
	assert.Empty(t, f.plan(all).Statements)
	f.apply(all)
	assert.Equal(t, "before inside each ${raw} each applied after:public before after:public", f.values("SELECT said FROM log ORDER BY id"))

	err := f.try(all.with(files{"V4__d.sql": log("kept") + "SELECT nope", "V4__d.sql.conf": "executeInTransaction=false"}))
	require.ErrorContains(t, err, "were committed")
	assert.Equal(t, "f", f.values("SELECT success FROM flyway_schema_history WHERE version = '4'"))
}

func TestFlywayRefusesTablesWithoutHistoryAndKeepsItsJavaRows(t *testing.T) {
	f, all := onPostgres(t), layouts["flyway"].folder(create, "", insert(3), insert(4))
	f.Query(t, create)
	require.ErrorContains(t, f.try(all), "P3005")
	f.options.Baseline = "1"
	f.apply(layouts["flyway"].folder(create))
	f.Query(t, "INSERT INTO flyway_schema_history VALUES (2, '2', 'Fill', 'JDBC', 'db.V2__Fill', NULL, 'app', now(), 1, true)")
	assert.Empty(t, f.apply(all).Warnings)
	assert.Equal(t, "1|1|<< Flyway Baseline >>|BASELINE|<< Flyway Baseline >> 2|2|Fill|JDBC|db.V2__Fill "+
		"3|3|step|SQL|V3__step.sql 4|4|step|SQL|V4__step.sql", f.values(flywayRows))
	assert.Contains(t, warnings(f.apply(layouts["flyway"].folder(create, "", insert(3)))), "lacks: V4__step.sql")
}

func TestAPlaceholdersValueIsPinnedAndNotShown(t *testing.T) {
	f, all := onPostgres(t), files{"V1__a.sql": "SELECT '${word}'"}
	f.settings.Placeholders = map[string]string{"word": "reviewed"}
	planned := f.plan(all)
	assert.NotContains(t, fmt.Sprint(planned.Statements, planned.Program.Changes), "reviewed")
	f.options.Limits.Pins = []program.Pin{program.NewPin("the plan", planned.Program.Changes)}
	f.settings.Placeholders["word"] = "other"
	require.ErrorContains(t, f.try(all), "not in the plan")
}

func TestAPlaceholderThatIsNamedAsASecretIsNotQuoted(t *testing.T) {
	f := onPostgres(t)
	f.settings.Placeholders = map[string]string{"apiToken": "Kq7-Zw2-Lp9"}
	err := f.try(files{"V1__a.sql": "SELECT '${apiToken}'::int"})
	require.ErrorContains(t, err, `type integer: "${apiToken}"`)
	assert.NotContains(t, err.Error(), "Kq7")
}
