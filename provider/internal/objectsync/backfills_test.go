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
	const view = "CREATE VIEW docs AS SELECT * FROM doc"
	p := newProject(t, pushtest.MySQL(t))
	p.edit("at Int?; title String", view).converge()
	assert.Contains(t, p.edit("at DateTime?; title String", view).converge(), "replace view docs")
}

func TestAViewOfAllColumnsHasBothNamesUntilTheContract(t *testing.T) {
	t.Parallel()
	const view = "CREATE VIEW docs AS SELECT * FROM doc"
	p := newProject(t, pushtest.Postgres(t))
	p.edit("title String", view).converge()
	p.exec("INSERT INTO doc VALUES (1, 'a')")
	p.edit("heading String", view).given.Renames = map[string]string{"doc.title": "doc.heading"}
	for _, step := range [][2]string{{"expand", `{"id":1,"heading":"a","title":"a"}`}, {"contract", `{"id":1,"heading":"a"}`}} {
		p.given.Phase = step[0]
		require.NoError(t, p.apply())
		assert.Equal(t, step[1], p.value("SELECT to_json(docs) FROM docs"))
	}
}

func TestAViewOfAllColumnsLetsAContractFillItsLastRows(t *testing.T) {
	t.Parallel()
	const view = "CREATE VIEW docs AS SELECT * FROM doc"
	p := newProject(t, pushtest.Postgres(t))
	p.edit("title String", view).converge()
	p.exec("CREATE SCHEMA other; CREATE TABLE other.ranks (id int, rank int)")
	p.edit("heading String; rank Int", view).given.Renames = map[string]string{"doc.title": "doc.heading"}
	p.given.Phase, p.given.Backfill = "expand", map[string]string{"doc.rank": "(SELECT r.rank FROM other.ranks r WHERE r.id = doc.id)"}
	require.NoError(t, p.apply())
	p.exec("INSERT INTO doc (id, title) VALUES (1, 'a'); INSERT INTO other.ranks VALUES (1, 7)")
	p.given.Phase = "contract"
	require.NoError(t, p.apply())
	assert.JSONEq(t, `{"id":1,"heading":"a","rank":7}`, p.value("SELECT to_json(docs) FROM docs"))
}
