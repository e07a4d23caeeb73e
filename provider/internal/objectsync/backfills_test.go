package objectsync_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

func TestABackfillCallsAFunctionOfTheSamePush(t *testing.T) {
	t.Parallel()
	for _, phases := range [][]string{{""}, {"expand", "contract"}} {
		p := newProject(t, pushtest.Postgres(t))
		p.edit("title String", "").converge()
		p.exec("INSERT INTO doc VALUES (1, 'A Title')")
		p.given.Backfill = map[string]string{"doc.slug": "slugify(title)"}
		p.edit("title String; slug String; views Int?", `CREATE VIEW popular AS SELECT slug FROM doc WHERE views > 9;
			CREATE FUNCTION slugify(text) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN dashed(lower($1)); END';
			CREATE FUNCTION dashed(text) RETURNS text LANGUAGE sql AS $$ SELECT replace($1, ' ', '-') $$;`)
		p.given.Phase = phases[0]
		planned, err := p.plan()
		require.NoError(t, err)
		assert.Contains(t, planned.Statements, "CREATE VIEW popular AS SELECT slug FROM doc WHERE views > 9")
		for _, p.given.Phase = range phases {
			p.converge()
		}
		assert.Equal(t, "a-title", p.value("SELECT slug FROM doc"))
	}
}

func TestATriggerFollowsARenameBeforeTheRowsAreFilled(t *testing.T) {
	t.Parallel()
	const trigger = `CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.%[1]s := upper(NEW.%[1]s); RETURN NEW; END';
		CREATE TRIGGER shout BEFORE UPDATE ON doc FOR EACH ROW EXECUTE FUNCTION shout();`
	p := newProject(t, pushtest.Postgres(t))
	p.edit("title String", fmt.Sprintf(trigger, "title")).converge()
	p.exec("INSERT INTO doc VALUES (1, 'Title')")
	p.given.Renames, p.given.Backfill = map[string]string{"doc.title": "doc.heading"}, map[string]string{"doc.slug": "lower(heading)"}
	require.NoError(t, p.edit("heading String; slug String", fmt.Sprintf(trigger, "heading")).apply())
	assert.Equal(t, "TITLE title", p.value("SELECT heading || ' ' || slug FROM doc"))
}

func TestAViewOfAllColumnsFollowsOneThatIsMadeAnew(t *testing.T) {
	t.Parallel()
	p := newProject(t, pushtest.MySQL(t))
	p.edit("at Int?; title String", allColumns).converge()
	assert.Contains(t, p.edit("at DateTime?; title String", allColumns).converge(), "replace view docs")
}

func TestAViewOfAllColumnsHasNotDriftedByAnOnlineChange(t *testing.T) {
	t.Parallel()
	p := newProject(t, pushtest.Postgres(t))
	p.given.OnDrift = "fail"
	p.edit("views Int; title String", allColumns).converge()
	p.exec("INSERT INTO doc SELECT n, n, repeat('x', 1000) FROM generate_series(1, 5000) n")
	p.edit("views BigInt; title String", allColumns).converge()
	const columns = "SELECT string_agg(attname, ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'docs'::regclass"
	assert.Equal(t, "id,title,views", p.value(columns))
}

func TestAViewOfAllColumnsHasNotDriftedByABackfill(t *testing.T) {
	t.Parallel()
	for _, database := range []func(testing.TB) pushtest.Database{pushtest.Postgres, pushtest.MySQL} {
		p := newProject(t, database(t))
		p.given.OnDrift = "fail"
		p.edit("title String", allColumns).converge()
		p.exec("INSERT INTO doc VALUES (1, 'A')")
		p.given.Backfill = map[string]string{"doc.slug": "lower(title)"}
		p.edit("title String; slug String", allColumns).converge()
		assert.Equal(t, "a", p.value("SELECT slug FROM docs"))
	}
}
