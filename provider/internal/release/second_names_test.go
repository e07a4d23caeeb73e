package release_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

const (
	asPerson = "model Person {\n id Int @id @default(autoincrement())\n name String @unique\n note String? @default(\"none\")\n}"
	asUser   = "model User {\n key Int @id @default(autoincrement())\n title String @unique\n memo String? @default(\"none\")\n}"
	// structure has all that a rename could leave behind.
	structure = `SELECT relname::text FROM pg_class WHERE relnamespace = 'public'::regnamespace
		UNION ALL SELECT attnum || attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
			WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
		UNION ALL SELECT tgname FROM pg_trigger UNION ALL SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace ORDER BY 1`
	personStructure = "1id,2name,3note,Person,Person_id_seq,Person_name_key,Person_pkey"
	userStructure   = "1key,2title,3memo,User,User_key_seq,User_pkey,User_title_key"
)

func renaming(phase plan.Phase, more ...string) push.Options {
	o := options(phase, nil)
	o.Renames = map[string]string{"Person": "User", "Person.id": "User.key", "Person.name": "User.title", "Person.note": "User.memo"}
	for pair := range slices.Chunk(more, 2) {
		o.Renames[pair[0]] = pair[1]
	}
	return o
}

func renameSite(t *testing.T, open opener) site {
	t.Parallel()
	d := open(t)
	s := site{d, t, d.Open(t)}
	s.push(asPerson, push.Options{})
	s.sql(`INSERT INTO "Person" (name, note) VALUES ('Ada', 'first'), ('Alan', NULL)`)
	return s
}

func (s site) changes(schema string, options push.Options) []program.Change {
	planned, err := s.plan(schema, options)
	require.NoError(s.t, err)
	return planned.Program.Changes
}

func TestBothNamesWorkUntilTheContract(t *testing.T) {
	for name, open := range map[string]opener{"postgres": pushtest.Postgres, "Data API": pushtest.PostgresDataAPI} {
		t.Run(name, func(t *testing.T) {
			s := renameSite(t, open)
			ahead := s.changes(asUser, renaming(plan.Contract))
			require.Len(t, ahead, 4)
			s.push(asUser, renaming(plan.Expand))
			assert.ElementsMatch(t, ahead, s.changes(asUser, renaming(plan.Contract)))

			assert.Equal(t, "3|none,4|,5|x",
				s.sql(`INSERT INTO "Person" (name, note) VALUES ('a', DEFAULT), ('b', NULL), ('c', 'x') RETURNING id, note`))
			assert.Equal(t, "6|none,7|", s.sql(`INSERT INTO "User" (title, memo) VALUES ('d', DEFAULT), ('e', NULL) RETURNING id, note`))
			assert.Equal(t, "1|first!", s.sql(`INSERT INTO public."Person" (name) VALUES ('Ada')
				ON CONFLICT (name) DO UPDATE SET note = public."Person".note || '!' RETURNING key, memo`))
			assert.Equal(t, "2|Al", s.sql(`INSERT INTO "User" (id, name) VALUES (2, 'Al')
				ON CONFLICT (id) DO UPDATE SET name = excluded.name RETURNING key, title`))
			s.sql(`UPDATE "Person" SET note = NULL WHERE id = 3; UPDATE "User" SET note = DEFAULT WHERE id = 4;
				UPDATE "User" SET memo = 'y' WHERE key = 5; DELETE FROM "Person" WHERE name = 'e'`)
			assert.ErrorContains(t, s.db.Exec(t.Context(), `INSERT INTO "Person" (note) VALUES ('nameless')`), "not-null")
			const rows = "1|Ada|first!,2|Al|,3|a|,4|b|none,5|c|y,6|d|none"
			assert.Equal(t, rows, s.sql(`SELECT id, name, note FROM "Person" ORDER BY 1`))

			s.push(asUser, renaming(plan.Contract))
			assert.Equal(t, rows, s.sql(`SELECT * FROM "User" ORDER BY 1`))
			assert.Equal(t, userStructure, s.sql(structure))
		})
	}
}

func TestUpsertsOfOneNewValueDoNotCollide(t *testing.T) {
	t.Parallel()
	d := pushtest.Postgres(t)
	s := site{d, t, d.Open(t)}
	const schema = "model Count {\n day Int\n page Int\n hits Int\n @@id([day, page])\n}"
	s.push(schema, push.Options{})
	o := options(plan.Expand, nil)
	o.Renames = map[string]string{"Count.page": "Count.path"}
	s.push(strings.ReplaceAll(schema, "page", "path"), o)
	// A slow index between the original's and the copy's holds open the instant in which only one of them has the value.
	copied := s.sql(`SELECT indexname FROM pg_indexes WHERE indexname LIKE 'dbmigrate%'`)
	s.sql(`CREATE FUNCTION slow(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.003); RETURN $1; END';
		CREATE INDEX ON "Count" (slow(day)); DROP INDEX ` + copied + `; CREATE UNIQUE INDEX ON "Count" (day, page)`)
	var writers sync.WaitGroup
	for _, column := range []string{"page", "page", "path"} {
		db := s.Open(t)
		writers.Go(func() {
			for n := range 20 {
				assert.NoError(t, db.Exec(t.Context(), fmt.Sprintf(`INSERT INTO "Count" (day, %[1]s, hits) VALUES (1, %[2]d, 1)
					ON CONFLICT (day, %[1]s) DO UPDATE SET hits = "Count".hits + 1`, column, n)))
			}
		})
	}
	writers.Wait()
	assert.Equal(t, "20|60", s.sql(`SELECT count(*), sum(hits) FROM "Count"`))
}

func TestARenameIsTakenBack(t *testing.T) {
	for name, pushes := range map[string][]push.Options{
		"with the entries": {renaming("")}, "without": {{}}, "in phases": {options(plan.Expand, nil), options(plan.Contract, nil)},
	} {
		t.Run(name, func(t *testing.T) {
			s := renameSite(t, pushtest.Postgres)
			s.push(asUser, renaming(plan.Expand))
			s.sql(`INSERT INTO "User" (title) VALUES ('new')`)
			for _, o := range pushes {
				if s.push(asPerson, o); o.Release.Phase == plan.Expand {
					assert.Equal(t, "newer", s.sql(`UPDATE "User" SET memo = 'newer' WHERE key = 3 RETURNING note`))
					s.sql(`UPDATE "Person" SET note = 'none' WHERE id = 3`)
				}
			}
			assert.Equal(t, "1|Ada|first,2|Alan|,3|new|none", s.sql(`SELECT * FROM "Person" ORDER BY 1`))
			assert.Equal(t, personStructure, s.sql(structure))
		})
	}
}

func TestARenameIsTakenBackTogetherWithAnEnumValue(t *testing.T) {
	s := renameSite(t, pushtest.Postgres)
	const kinds = "\nenum Kind {\n OLD\n%s}"
	s.push(asPerson+fmt.Sprintf(kinds, ""), push.Options{})
	s.push(asUser+fmt.Sprintf(kinds, " NEW\n"), renaming(plan.Expand))
	s.push(asPerson+fmt.Sprintf(kinds, ""), push.Options{})
	assert.Equal(t, personStructure, s.sql(structure))
}

func TestSecondNamesAreNoDrift(t *testing.T) {
	s := renameSite(t, pushtest.Postgres)
	since := func(previous string, o push.Options) push.Options {
		o.Drift = s.Since(t, previous, push.RefuseDrift)
		return o
	}
	for _, phase := range []plan.Phase{plan.Expand, plan.Contract} {
		estimated, err := s.New(t, asUser, renaming(phase)).Estimate(s.Catalog(t, asPerson))
		require.NoError(t, err)
		assert.Subset(t, s.changes(asUser, renaming(phase)), estimated.Program.Changes)
	}
	s.push(asUser, since(asPerson, renaming(plan.Expand)))
	s.push(asPerson, since(asUser, options(plan.Expand, nil)))
	s.push(asPerson, since(asPerson, options(plan.Contract, nil)))
	assert.Equal(t, personStructure, s.sql(structure))
	s.push(asUser, since(asPerson, renaming(plan.Expand)))
	s.push(asUser, since(asPerson, renaming(plan.Contract)))
	assert.Equal(t, userStructure, s.sql(structure))
}

func TestAStoppedExpandGoesOnOrIsUndone(t *testing.T) {
	s := renameSite(t, pushtest.Postgres)
	for stop, more := 1, true; more; stop++ {
		for _, next := range []plan.Phase{plan.Expand, ""} {
			planned, err := s.plan(asUser, renaming(plan.Expand))
			require.NoError(t, err)
			more = stop < len(planned.Program.Units)-1
			s.sql(strings.Join(program.SQL(planned.Program.Units[:stop]...), ";\n"))
			s.sql(`UPDATE "Person" SET note = note WHERE id = 2`)
			if next == plan.Expand {
				assert.Equal(t, planned.Program.Changes, s.changes(asUser, renaming(next)))
				s.push(asUser, renaming(next))
				require.Equal(t, "1|Ada|first,2|Alan|", s.sql(`SELECT id, name, note FROM "Person" ORDER BY 1`))
			}
			s.push(asPerson, push.Options{})
			require.Equal(t, personStructure, s.sql(structure))
		}
	}
}

func TestTheNextExpandMayComeFirst(t *testing.T) {
	s := renameSite(t, pushtest.Postgres)
	s.push(asUser, renaming(plan.Expand))
	assert.Contains(t, s.refused(strings.Replace(asUser, "key Int", "key BigInt", 1), renaming(plan.Expand)),
		"change User.id while it is the second name of User.key")
	third := strings.NewReplacer("User", "Member", "title", "label", " memo String? @default(\"none\")", " age Int?").Replace(asUser)
	next := func(phase plan.Phase) push.Options {
		o := options(phase, nil, "Member.memo")
		o.Renames = map[string]string{"User": "Member", "User.title": "Member.label"}
		return o
	}
	ahead := s.changes(third, next(plan.Contract))
	s.push(third, next(plan.Expand))
	assert.ElementsMatch(t, ahead, s.changes(third, next(plan.Contract)))
	s.sql(`INSERT INTO "Person" (name) VALUES ('a'); INSERT INTO "User" (title) VALUES ('b'); INSERT INTO "Member" (label) VALUES ('c');
		UPDATE "Person" SET name = 'B' WHERE name = 'b'`)
	assert.Equal(t, "a|a|a,B|B|B,c|c|c", s.sql(`SELECT name, title, label FROM "Member" WHERE key > 2 ORDER BY key`))
	s.push(third, next(""))
	assert.Equal(t, "1key,2label,8age,Member,Member_key_seq,Member_label_key,Member_pkey", s.sql(structure))
}

func TestASecondNameHasTheRightsOfTheFirst(t *testing.T) {
	s := renameSite(t, pushtest.Postgres)
	s.sql(`GRANT SELECT, UPDATE (note) ON "Person" TO reader; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO analyst;
		ALTER TABLE "Person" ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON "Person" USING (name = 'Ada')`)
	s.push(asUser, renaming(plan.Expand))
	assert.Equal(t, "Ada|seen", s.sql(`SET ROLE reader; UPDATE "Person" SET note = 'seen' RETURNING name, memo`))
	assert.Equal(t, "false|false", s.sql(`SELECT has_table_privilege('analyst', '"Person"', 'SELECT')::text,
		has_column_privilege('reader', '"Person"', 'name', 'UPDATE')::text`))
}

func TestGrantsOnSingleColumnsNeverBypassRowSecurity(t *testing.T) {
	s := renameSite(t, pushtest.Postgres)
	s.sql(`GRANT SELECT (name) ON "Person" TO reader; ALTER TABLE "Person" ENABLE ROW LEVEL SECURITY`)
	assert.Contains(t, s.refused(asUser, renaming(plan.Expand)), "rename table Person to User, since a view cannot keep both")
	s.sql(`ALTER TABLE "Person" DISABLE ROW LEVEL SECURITY`)
	s.push(asUser, renaming(plan.Expand))
	assert.Equal(t, "Ada,Alan", s.sql(`SET ROLE reader; SELECT name FROM "Person" ORDER BY 1`))
	s.sql(`ALTER TABLE "User" ENABLE ROW LEVEL SECURITY`)
	assert.Empty(t, s.sql(`SET ROLE reader; SELECT name FROM "Person"`))
}

func TestTheUsersTriggersSeeWritesByTheOldName(t *testing.T) {
	s := renameSite(t, pushtest.Postgres)
	s.sql(`CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.name := upper(NEW.name); RETURN NEW; END';
		CREATE TRIGGER shout BEFORE UPDATE OF note ON "Person" FOR EACH ROW EXECUTE FUNCTION shout()`)
	schema, o := strings.Replace(asPerson, "note", "memo", 1), options(plan.Expand, nil)
	o.Renames = map[string]string{"Person.note": "Person.memo"}
	assert.Contains(t, s.refused(schema, o), "rename column Person.note to memo, since trigger shout is for UPDATE OF this column")
	s.sql(`DROP TRIGGER shout ON "Person"; CREATE TRIGGER shout BEFORE UPDATE ON "Person" FOR EACH ROW EXECUTE FUNCTION shout()`)
	s.push(schema, o)
	assert.Equal(t, "ALAN|x", s.sql(`UPDATE "Person" SET note = 'x' WHERE id = 2 RETURNING name, memo`))
	assert.Equal(t, "Ada|first", s.sql(`SELECT name, note FROM "Person" WHERE id = 1`), "the trigger fired for the copy")
}

func TestACopyMustNotBreakAnInsertOfWholeRows(t *testing.T) {
	s := renameSite(t, pushtest.Postgres)
	s.sql(`CREATE SCHEMA audit; CREATE TABLE audit.people (LIKE "Person");
		CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit.people SELECT NEW.*; RETURN NEW; END';
		CREATE TRIGGER keep AFTER INSERT ON "Person" FOR EACH ROW EXECUTE FUNCTION keep()`)
	assert.Contains(t, s.refused(asUser, renaming(plan.Expand)), "function keep() copies whole rows")
}

func TestALargeTableIsCopiedWithoutBlocking(t *testing.T) {
	s := renameSite(t, pushtest.Postgres)
	s.sql(`ALTER TABLE "Person" ALTER note SET STORAGE PLAIN;
		INSERT INTO "Person" (name, note) SELECT n, repeat('x', 7000) FROM generate_series(1, 1500) n; ANALYZE "Person"`)
	o := renaming(plan.Expand)
	o.Release.Backfill = map[string]string{"User.size": "length(memo)"}
	result := s.push(strings.Replace(asUser, "\n}", "\n size Int?\n}", 1), o)
	assert.Empty(t, result.Program.Stalls)
	assert.Equal(t, 2, strings.Count(strings.Join(result.Statements, "\n"), "CREATE UNIQUE INDEX CONCURRENTLY"))
	assert.Equal(t, "1501", s.sql(`SELECT count(*) FROM "User" WHERE id = key AND name = title AND note = memo AND size = length(note)`))
}

func TestOtherServersRefuseARenameByName(t *testing.T) {
	on(t, map[string]opener{"sqlite": pushtest.SQLite}, func(t *testing.T, s site) {
		o := options(plan.Expand, nil)
		o.Renames = map[string]string{"Person.note": "Person.memo"}
		assert.Contains(t, s.refused(strings.Replace(before, "note", "memo", 1), o),
			`rename column Person.note to memo: keep the database's name with @map("note")`)
	})
}

func TestBackfillsBothWaysStandInForARefusedRename(t *testing.T) {
	byEveryWay(t, func(t *testing.T, s site) {
		unique := strings.Replace(before, "name String", "name String @unique", 1)
		s.push(unique, push.Options{})
		renamed, entries := strings.Replace(unique, "name", "title", 1), map[string]string{"Person.title": "name", "Person.name": "title"}
		s.push(renamed, options(plan.Expand, entries))
		for _, write := range []string{
			`INSERT INTO "Person" (id, name) VALUES (3, 'old')`, `INSERT INTO "Person" (id, title) VALUES (4, 'new')`,
			`UPDATE "Person" SET title = 'Ada' WHERE id = 1`, `UPDATE "Person" SET name = 'Alan' WHERE id = 2`,
			`UPDATE "Person" SET title = 'newer' WHERE name = 'old'`, `UPDATE "Person" SET name = 'older' WHERE title = 'new'`,
		} {
			s.sql(write)
		}
		const rows = "1|Ada,2|Alan,3|newer,4|older"
		assert.Equal(t, rows, s.sql(`SELECT id, name FROM "Person" ORDER BY id`))
		s.push(renamed, options(plan.Contract, entries, "Person.name"))
		assert.Equal(t, rows, s.sql(`SELECT id, title FROM "Person" ORDER BY id`))
		assert.Empty(t, s.helpers())
	})
}
