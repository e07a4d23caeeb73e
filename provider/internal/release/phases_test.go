package release_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

func TestBothApplicationsWorkBetweenThePhases(t *testing.T) {
	byEveryWay(t, func(t *testing.T, s site) {
		expanded := s.push(after, options(plan.Expand, s.splitBothWays(), "Person.name"))
		assert.Empty(t, expanded.Warnings)

		s.sql(`INSERT INTO "Person" (id, name) VALUES (3, 'Grace Hopper')`)
		s.sql(`UPDATE "Person" SET name = 'ada King' WHERE id = 1`)
		s.sql(`INSERT INTO "Person" (id, "first", "last") VALUES (4, 'Mary Ann', 'Evans')`)
		s.sql(`UPDATE "Person" SET "first" = 'A. M.' WHERE id = 2`)
		s.sql(`UPDATE "Person" SET note = 'either application'`)
		assert.Equal(t, "ada King,A. M. Turing,Grace Hopper,Mary Ann Evans", s.sql(`SELECT name FROM "Person" ORDER BY id`))

		contract := options(plan.Contract, s.splitBothWays(), "Person.name")
		s.push(after, contract)
		assert.Equal(t, "1|ada|King,2|A. M.|Turing,3|Grace|Hopper,4|Mary Ann|Evans", s.people())
		assert.Empty(t, s.helpers())
		for _, phase := range []plan.Phase{plan.Expand, plan.Contract, ""} {
			assert.Empty(t, s.push(after, options(phase, s.splitBothWays(), "Person.name")).Statements)
		}
	})
}

func TestEachPhaseShowsItsOwnShare(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		expand, err := s.plan(after, options(plan.Expand, s.split()))
		require.NoError(t, err)
		assert.Contains(t, warnings(expand), "the contract will be refused:\n  drop column Person.name   2 values")
		_, err = s.plan(after, options(plan.Contract, s.split()))
		require.ErrorContains(t, err, "drop column Person.name   2 values")

		contract := options(plan.Contract, s.split(), "Person.name")
		ahead, err := s.plan(after, contract)
		require.NoError(t, err)
		assert.Equal(t, []string{"drop column Person.name", "alter column Person.first NOT NULL", "alter column Person.last NOT NULL"},
			sqltext.Each(ahead.Program.Changes, program.Change.String))
		assert.NotContains(t, strings.Join(ahead.Statements, "\n"), "ADD COLUMN")

		// What was reviewed before the expand is all that each phase then makes.
		contract = s.Reviewed(t, s.db, after, contract)
		assert.Equal(t, expand.Statements, s.push(after, s.Reviewed(t, s.db, after, options(plan.Expand, s.split()))).Statements)
		assert.Equal(t, program.IDs(ahead.Program.Changes), program.IDs(s.push(after, contract).Program.Changes))
	})
}

func TestGoingBackAfterAnExpand(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		s.push(after, options(plan.Expand, s.splitBothWays()))
		s.sql(`INSERT INTO "Person" (id, "first", "last") VALUES (3, 'Grace', 'Hopper'), (4, 'Mary Ann', 'Evans')`)
		assert.Empty(t, s.push(before, options(plan.Expand, nil)).Statements)
		assert.Regexp(t, `drop column Person.first +1 value\n`, s.refused(before, options(plan.Contract, nil)))

		s.sql(`DELETE FROM "Person" WHERE id = 4`)
		s.push(before, push.Options{})
		assert.Equal(t, "Ada Lovelace,Alan Turing,Grace Hopper", s.sql(`SELECT name FROM "Person" ORDER BY id`))
		assert.Empty(t, s.helpers())
	})
}

func TestTheNextExpandMayComeBeforeTheContract(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		s.push(after, options(plan.Expand, s.split()))
		next := strings.Replace(after, "note String?", "note String?\n shout String", 1)
		second := options(plan.Expand, map[string]string{"Person.shout": "upper(last)"})
		second.Drift = s.Since(t, after, push.RefuseDrift)
		s.push(next, second)
		s.sql(`INSERT INTO "Person" (id, name) VALUES (3, 'Grace Hopper')`)

		last := options(plan.Contract, nil, "Person.name")
		last.Drift = s.Since(t, before, push.RefuseDrift)
		s.push(next, last)
		assert.Equal(t, "Ada|LOVELACE,Alan|TURING,Grace|HOPPER", s.sql(`SELECT "first", shout FROM "Person" ORDER BY id`))
		assert.Empty(t, s.helpers())
	})
}

func TestWhatGoesInWhichPhase(t *testing.T) {
	const old = `
enum Mood {
  HAPPY
  SAD
}
model Team {
  id Int @id
}
model Old {
  id Int @id
}
model Person {
  id    Int     @id
  name  String
  note  String?
  mood  Mood    @default(HAPPY)
  level Int     @default(1)
  boss  Int?
  @@index([level])
}`
	const wanted = `
enum Mood {
  HAPPY
  CALM
}
model Team {
  id      Int      @id
  members Person[] @relation("member")
  led     Person[] @relation("boss")
}
model Person {
  id     Int     @id
  name   String?
  note   String
  mood   Mood    @default(CALM)
  level  BigInt
  boss   Int?
  leads  Team?   @relation("boss", fields: [boss], references: [id])
  teamId Int?
  team   Team?   @relation("member", fields: [teamId], references: [id])
  email  String? @unique
}`
	everywhere(t, func(t *testing.T, s site) {
		s.push(old, push.Options{})
		s.push(wanted, options(plan.Expand, nil))
		s.sql(`INSERT INTO "Old" VALUES (1)`)
		s.sql(`INSERT INTO "Person" (id, name, mood, boss) VALUES (3, 'old', 'SAD', 9)`)
		s.sql(`INSERT INTO "Person" (id, note, level, email) VALUES (4, 'new', 5000000000, 'a@example.com')`)
		assert.Equal(t, "CALM", s.sql(`SELECT mood FROM "Person" WHERE id = 4`))

		refusal := s.refused(wanted, options(plan.Contract, nil, "Old"))
		for _, line := range []string{"make column Person.note required", "remove SAD from enum", "add foreign key Person (boss)"} {
			assert.Contains(t, refusal, line)
		}
		s.sql(`DELETE FROM "Person" WHERE id = 3`)
		s.push(wanted, options(plan.Contract, map[string]string{"Person.note": "'none'"}, "Old"))
		assert.Empty(t, s.push(wanted, push.Options{}).Statements)
	})
}

func TestWhatCannotBeSplitIsRefused(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		refusal := s.refused(strings.Replace(before, "note String?", "note DateTime?", 1), options(plan.Expand, nil))
		assert.Regexp(t, `change the type of column Person.note from .*: add a column of the new type, fill it with a backfill`, refusal)
		assert.Contains(t, s.refused("model Person {\n key String @id\n name String\n note String?\n}", options(plan.Expand, nil)),
			"move the primary key of Person to a new column")
	})
}

func TestCasesInPhases(t *testing.T) {
	t.Parallel()
	pushtest.RunCasesInPhases(t, "shared", pushtest.Postgres)
	pushtest.RunCasesInPhases(t, "sqlite", pushtest.SQLite)
}

func TestOnSQLiteAKeyCannotNumberItselfBeforeItHasNarrowed(t *testing.T) {
	on(t, map[string]opener{"sqlite": pushtest.SQLite}, func(t *testing.T, s site) {
		s.push(strings.Replace(before, "id Int", "id BigInt", 1), push.Options{})
		counted := strings.Replace(before, "@id", "@id @default(autoincrement())", 1)
		assert.Contains(t, s.refused(counted, options(plan.Expand, nil)), "leave out its autoincrement() in this release")
		s.push(before, options(plan.Expand, nil))
	})
}

func TestOnSQLiteAKeyNumbersItselfUntilTheContractWidensIt(t *testing.T) {
	on(t, map[string]opener{"sqlite": pushtest.SQLite}, func(t *testing.T, s site) {
		const keyType = `SELECT type FROM pragma_table_info('Person') WHERE name = 'id'`
		wide := strings.NewReplacer("id Int @id", "id BigInt @id @default(autoincrement())", "name String", "name String?").Replace(before)
		s.push(wide, options(plan.Expand, nil))
		assert.Equal(t, "3", s.sql(`INSERT INTO "Person" (name) VALUES ('old') RETURNING id`))
		assert.Equal(t, "5000000000", s.sql(`INSERT INTO "Person" (id) VALUES (5000000000) RETURNING id`))
		s.push(wide, options(plan.Contract, nil))
		assert.Equal(t, "BIGINT", s.sql(keyType))
		assert.Equal(t, "1,2,3,5000000000", s.sql(`SELECT id FROM "Person" ORDER BY id`))
	})
}

func TestAKeyChangesItsTypeInTheReleaseThatAddsOrDropsItsChild(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		wide := strings.Replace(before, "id Int", "id BigInt", 1)
		withPets := strings.Replace(before, "}", "pets Pet[]\n}", 1) +
			"\nmodel Pet {\n id Int @id\n owner Int\n person Person @relation(fields: [owner], references: [id])\n}"
		s.push(wide, push.Options{})
		s.push(withPets, options(plan.Expand, nil))
		s.sql(`INSERT INTO "Pet" VALUES (1, 1)`)
		s.push(withPets, options(plan.Contract, nil))
		s.push(wide, options(plan.Expand, nil))
		s.sql(`INSERT INTO "Pet" VALUES (2, 2)`)
		assert.Equal(t, "1,2", s.sql(`SELECT owner FROM "Pet" ORDER BY id`))
		s.push(wide, options(plan.Contract, nil, "Pet"))
	})
}
