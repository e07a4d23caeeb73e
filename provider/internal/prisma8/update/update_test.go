package update_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

func TestAnEditFollowsTheDataLossRuleAndRenames(t *testing.T) {
	d := at(t, "first")
	given := toEdited()
	given.AcceptDataLoss = false
	err := d.push("edited", given)
	require.ErrorContains(t, err, "drop column Note.body")
	require.ErrorContains(t, err, "remove policy note_delete_")
	assert.Equal(t, failure.Forbidden, failure.From(err).Kind)
	assert.Equal(t, load(t, "first").Contract.StorageHash, d.marker())

	given.AcceptDataLossFor = []string{"Note.body", "Note." + d.value("SELECT polname FROM pg_policy WHERE polcmd = 'd'")}
	pushed := d.converge("edited", given)
	assert.Regexp(t, `ALTER INDEX "member_newest_\w+" RENAME TO "member_latest_`, pushed)
	assert.Regexp(t, `ALTER INDEX "note_title_\w+" RENAME TO "note_heading_`, pushed)
	assert.Regexp(t, `RENAME CONSTRAINT "note_titled_\w+" TO "note_headed_`, pushed)
	assert.Contains(t, pushed, `DROP CONSTRAINT "note_stars"`)
	assert.Equal(t, "Hello {cross,glad,calm} a", d.value(`SELECT concat_ws(' ', heading, enum_range(NULL::"Mood"),
		(SELECT confdeltype FROM pg_constraint WHERE contype = 'f')) FROM "Note"`))
	assert.Equal(t, load(t, "edited").Contract.StorageHash, d.marker())
	assert.Equal(t, "2 2", d.value("SELECT count(*) || ' ' || (SELECT count(*) FROM prisma_contract.contract) FROM prisma_contract.ledger"))
}

func TestKeepRemovedKeepsColumnsAndPolicies(t *testing.T) {
	d := at(t, "first")
	d.converge("edited", settings.Settings{Renames: toEdited().Renames, KeepRemoved: true})
	assert.Equal(t, "text 2", d.value(`SELECT body || ' ' || (SELECT count(*) FROM pg_policy) FROM "Note"`))
}

func TestRowsThatFailANewCheckStopThePlan(t *testing.T) {
	d := at(t, "first")
	d.exec(`UPDATE "Note" SET stars = 6`)
	_, err := d.migration("grown", settings.Settings{}, migrate.Options{}).Plan(t.Context())
	assert.Regexp(t, `add check note_few_stars_\w+ to Note +1 row would fail it`, err)
}

func TestAContractInOtherSchemasReplacesAnother(t *testing.T) {
	d := newDatabase(t)
	d.converge("everything", settings.Settings{})
	d.exec(`CREATE TABLE audit."Outside" (other int); ALTER TABLE audit."Loose" ADD extra int; CREATE SCHEMA own; CREATE TABLE own.t ()`)
	assert.Empty(t, d.plan("everything", settings.Settings{}))
	d.exec(`DROP TABLE audit."Outside"`)
	assert.ErrorContains(t, d.push("first", settings.Settings{}), "remove row-level security from public.Member")
	pushed := d.converge("first", settings.Settings{AcceptDataLoss: true})
	assert.Contains(t, pushed, `DROP TABLE "audit"."entry"`)
	assert.NotContains(t, pushed, `"own"`)
}

func TestAdoptionRebuildsNothing(t *testing.T) {
	d := fromPrisma7(t)
	const objects = `SELECT string_agg(oid::text, ',' ORDER BY oid) FROM (SELECT relfilenode AS oid FROM pg_class
		WHERE relnamespace = 'public'::regnamespace UNION SELECT oid FROM pg_constraint WHERE connamespace = 'public'::regnamespace) made`
	before := strings.Split(d.value(objects), ",")
	pushed := d.converge("first", settings.Settings{})
	assert.NotRegexp(t, `DROP|ALTER COLUMN|_prisma_migrations|by_hand`, pushed)
	assert.Contains(t, pushed, `UNIQUE USING INDEX "Member_email_key"`)
	assert.Equal(t, 1, strings.Count(pushed, "CREATE INDEX"), pushed)
	assert.Equal(t, 1, strings.Count(pushed, "CHECK ("), pushed)
	assert.Subset(t, strings.Split(d.value(objects), ","), before)
	assert.NotContains(t, d.converge("grown", settings.Settings{}), "by_hand")
}

// The server prints an index's expression without its order, and cannot compare one that has it.
func TestAnIndexWithItsOwnNameAndAnOrderIsBuiltOnce(t *testing.T) {
	d := newDatabase(t)
	push := func(name, expression string) string {
		text := regexp.MustCompile(`"name":"note_body_\w+","prefix":"note_body"`).ReplaceAllString(load(t, name).Contract.JSON, `"name":"own"`)
		var edited map[string]any
		require.NoError(t, json.Unmarshal([]byte(strings.Replace(text, "lower(body) DESC", expression, 1)), &edited))
		edited["storage"].(map[string]any)["storageHash"] = marker.StorageHash(edited)
		summary := migrate.Run(t.Context(), false, settings.Settings{DatabaseURL: d.url, SchemaText: marker.Canonical(edited)}, migrate.Options{})
		require.NoError(t, summary.Err())
		return strings.Join(summary.Statements, " ")
	}
	assert.Contains(t, push("first", "lower(body) DESC"), `"own"`)
	assert.Empty(t, push("first", "lower(body) DESC"))
	assert.NotContains(t, push("grown", "lower(body) DESC"), `"own"`)
	assert.Contains(t, push("grown", "upper(body) DESC"), `DROP INDEX "own"`)
}

func large(t *testing.T) database {
	d := at(t, "first")
	d.exec(`ALTER TABLE "Note" SET (fillfactor = 10);
		INSERT INTO "Note" (id, "memberId", title, body) SELECT n, 1, n, repeat('x', 700) FROM generate_series(2, 600) n`)
	return d
}

func TestALargeTableIsChangedOnlineAndSignedLast(t *testing.T) {
	pushed := large(t).converge("grown", settings.Settings{ForbidBlocking: true})
	assert.Equal(t, 3, strings.Count(pushed, "INDEX CONCURRENTLY"), pushed)
	assert.Regexp(t, `(?s)NOT VALID.*"Note_code_key" UNIQUE USING INDEX.*VALIDATE CONSTRAINT.*UPDATE prisma_contract.marker[^;]*$`, pushed)
}

func TestACutPushLeavesTheMarkerAndIsFinishedUnderItsPlan(t *testing.T) {
	for _, statement := range []string{`UNIQUE USING INDEX "Note_code_key"`, "VALIDATE CONSTRAINT", "prisma_contract.ledger"} {
		d := large(t)
		planned, err := d.migration("grown", settings.Settings{}, migrate.Options{}).Plan(t.Context())
		require.NoError(t, err)
		proxy := dbtest.NewProxy(t, d.url)
		proxy.CutOnceAfter(statement)
		require.Error(t, database{t, proxy.URL}.push("grown", settings.Settings{Retry: settings.Retry{MaxAttempts: new(1)}}), statement)
		assert.Equal(t, load(t, "first").Contract.StorageHash, d.marker())

		pin := program.NewPin("the plan", planned.Program.Changes)
		options := migrate.Options{Pin: &pin, Previous: load(t, "first")}
		_, err = d.migration("grown", settings.Settings{OnDrift: settings.OnDriftFail}, options).Apply(t.Context())
		require.NoError(t, err, statement)
		assert.Empty(t, d.plan("grown", settings.Settings{}))
		assert.Equal(t, "0", d.value("SELECT count(*) FROM pg_constraint WHERE NOT convalidated"))
	}
}

func TestDriftOfChecksAndPolicies(t *testing.T) {
	d := at(t, "first")
	d.exec(`ALTER TABLE "Note" DROP CONSTRAINT note_stars, DISABLE ROW LEVEL SECURITY; CREATE POLICY mine ON "Note" USING (true)`)
	since := migrate.Options{Previous: load(t, "first")}
	_, err := d.migration("grown", settings.Settings{OnDrift: settings.OnDriftFail}, since).Apply(t.Context())
	assert.Regexp(t, `(?s)drop policy Note.mine.*add check Note.note_stars.*set row-level security Note on`, err)

	kept, err := d.migration("grown", settings.Settings{OnDrift: settings.OnDriftKeep}, since).Apply(t.Context())
	require.NoError(t, err)
	assert.Contains(t, strings.Join(kept.Statements, " "), "note_few_stars")
	assert.NotRegexp(t, `"note_stars"|POLICY|SECURITY`, kept.Statements)
	assert.Len(t, strings.Split(d.converge("grown", settings.Settings{AcceptDataLossFor: []string{"Note.mine"}}), ";"), 3)
}

func TestAnEstimateIsThePlan(t *testing.T) {
	given := settings.Settings{SchemaPath: "grown"}
	estimate, err := migrate.Estimate(given, load(t, "grown"), load(t, "first"), "", migrate.Options{})
	require.NoError(t, err)
	assert.Equal(t, at(t, "first").plan("grown", given), estimate.Statements)
	estimate, err = migrate.Estimate(given, load(t, "grown"), load(t, "grown"), "", migrate.Options{})
	require.NoError(t, err)
	assert.Empty(t, estimate.Statements)
}
