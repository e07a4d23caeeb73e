package release_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

func TestBackfillWithNoPhase(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		fingerprint := s.Query(t, s.Fingerprint)
		assert.Contains(t, s.refused(after, options("", s.split())), "drop column Person.name")
		assert.Equal(t, fingerprint, s.Query(t, s.Fingerprint))

		s.push(after, s.Reviewed(t, s.db, after, options("", s.split(), "Person.name")))
		assert.Equal(t, "1|Ada|Lovelace,2|Alan|Turing", s.people())
		assert.Empty(t, s.helpers())
	})
}

func TestAnEntryMayStayOnAFreshDatabase(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		s.sql(`DROP TABLE "Person"`)
		s.push(after, options(plan.Expand, s.splitBothWays(), "Person.name"))
		assert.Empty(t, s.helpers())
		assert.Empty(t, s.push(after, options(plan.Contract, s.splitBothWays(), "Person.name")).Statements)
	})
}

func TestABackfillComesBeforeTheDefaultAndThenEnds(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		schema := strings.Replace(before, "note String?", "note String?\n kind Kind @default(OTHER)\n nick String?", 1) +
			"\nenum Kind {\n FIRST\n OTHER\n}"
		entries := map[string]string{"Person.kind": "CASE WHEN id = 1 THEN 'FIRST' END", "Person.nick": "lower(name)"}
		s.push(schema, options("", entries))
		s.sql(`UPDATE "Person" SET nick = NULL WHERE id = 2`)
		assert.Empty(t, s.push(schema, options("", entries)).Statements)
		assert.Equal(t, "FIRST|ada lovelace,OTHER|-", s.sql(`SELECT kind, coalesce(nick, '-') FROM "Person" ORDER BY id`))
	})
}

func TestAValueOfTheNewApplicationIsKept(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		s.push(strings.Replace(before, "note String?", "note String?\n slug String", 1),
			options(plan.Expand, map[string]string{"Person.slug": "lower(name)"}))
		s.sql(`UPDATE "Person" SET slug = 'chosen' WHERE id = 1`)
		s.sql(`UPDATE "Person" SET name = 'Renamed'`)
		assert.Equal(t, "chosen,renamed", s.sql(`SELECT slug FROM "Person" ORDER BY id`))
	})
}

func TestBadEntriesAreRefusedInThePlan(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		schema := strings.Replace(before, "note String?", "note String?\n slug String", 1)
		for expression, message := range map[string]string{
			"lower(nam)":                  "the server rejects the expression for Person.slug",
			"1); DROP TABLE x; SELECT (1": "the expression for Person.slug",
			"'open":                       "never closed",
			" /* nothing */ ":             "is empty",
			"nullif(name, 'Alan Turing')": "gives NULL for 1 row, such as the row with id = ",
		} {
			_, err := s.plan(schema, options("", map[string]string{"Person.slug": expression}))
			assert.ErrorContains(t, err, message)
		}
		_, err := s.plan(schema, options("", map[string]string{"Person.slugg": "name"}))
		assert.ErrorContains(t, err, "neither the schema nor the database has a column Person.slugg")
	})
}

// Row 2500 breaks the unique, which only the batches find out.
func TestBatchesNameTheFailingRowAndResume(t *testing.T) {
	byEveryWay(t, func(t *testing.T, s site) {
		const old = "model Item {\n shop String\n id Int\n code String\n @@id([shop, id])\n}\n" + before
		schema := strings.Replace(old, "code String", "sku String @unique", 1)
		s.push(old, push.Options{})
		rows := make([]string, 3000)
		for i := range rows {
			rows[i] = fmt.Sprintf("('it''s %d', %d, 'c%[2]d')", i/700, i)
		}
		s.sql(`INSERT INTO "Item" VALUES ` + strings.Join(rows, ", "))
		s.sql(`UPDATE "Item" SET code = 'c0' WHERE id = 2500`)

		entries := map[string]string{"Item.sku": "upper(code)"}
		assert.Regexp(t, `backfilling Item.sku fails on the row with shop = 'it.'s 3' and id = '?2500`,
			s.refused(schema, options(plan.Expand, entries)))
		assert.Equal(t, "2500", s.sql(`SELECT count(sku) FROM "Item"`))

		s.sql(`UPDATE "Item" SET code = 'c2500' WHERE id = 2500`)
		resumed, err := s.plan(schema, options(plan.Expand, entries))
		require.NoError(t, err)
		require.Len(t, resumed.Program.Units, 1)
		assert.EqualValues(t, 499, resumed.Program.Units[0].Batches.Rows)
		s.push(schema, options(plan.Contract, entries, "Item.code"))
		assert.Equal(t, "3000", s.sql(`SELECT count(DISTINCT sku) FROM "Item"`))
	})
}

func TestAnExpressionThatFailsTurnsNoWriteAway(t *testing.T) {
	on(t, map[string]opener{"postgres": pushtest.Postgres, "mysql": pushtest.MySQL}, func(t *testing.T, s site) {
		entries := map[string]string{"Person.age": "note"}
		schema := strings.Replace(before, "note String?", "age Int?", 1)
		s.sql(`UPDATE "Person" SET note = '36'`)
		s.push(schema, options(plan.Expand, entries))
		s.sql(`UPDATE "Person" SET note = 'old' WHERE id = 2`)
		refusal := s.refused(schema, options(plan.Contract, entries, "Person.note"))
		assert.Regexp(t, `fails on the row with id = '?2`, refusal)
		assert.NotContains(t, refusal, "old")
		assert.Equal(t, "36,old", s.sql(`SELECT note FROM "Person" ORDER BY id`))
	})
}

func TestAPlanSpendsNoSequenceAndPoliciesHideNoRow(t *testing.T) {
	t.Parallel()
	s := newSite(t, pushtest.Postgres)
	s.sql(`CREATE SEQUENCE numbers; ALTER TABLE "Person" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY`)
	schema := strings.Replace(before, "note String?", "note String?\n number Int", 1)
	s.push(schema, s.Reviewed(t, s.db, schema, options("", map[string]string{"Person.number": "nextval('numbers')"})))
	assert.Equal(t, "t", s.sql(`SELECT relforcerowsecurity FROM pg_class WHERE relname = 'Person'`)[:1])
	assert.Equal(t, "1,2", s.sql(`ALTER TABLE "Person" NO FORCE ROW LEVEL SECURITY; SELECT number FROM "Person" ORDER BY 1`))
}

func TestAReleaseOfALargeTableBlocksNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, pushtest.Postgres)
	s.sql(`INSERT INTO "Person" SELECT n, 'A B', repeat('x', 1000) FROM generate_series(3, 5000) n`)
	for _, phase := range []plan.Phase{plan.Expand, plan.Contract} {
		strict := options(phase, s.split(), "Person.name")
		strict.Limits.ForbidBlocking = true
		assert.Empty(t, s.push(after, strict).Stalls)
	}
	assert.Empty(t, s.helpers())
}

func TestAnEntryReadsWhatAnotherHasFilled(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		moved := strings.Replace(before, "note String?", "remark String", 1)
		s.push(moved, options(plan.Expand, map[string]string{"Person.remark": "coalesce(note, 'none')", "Person.note": "remark"}))
		assert.Equal(t, "none|none,none|none", s.sql(`SELECT remark, note FROM "Person" ORDER BY id`))
	})
}

func TestATypeChangesInThePushThatEndsABackfill(t *testing.T) {
	on(t, map[string]opener{"postgres": pushtest.Postgres}, func(t *testing.T, s site) {
		s.push(strings.Replace(after, "note String?", "note Int?", 1), options("", s.split(), "Person.name"))
		assert.Equal(t, "1|Ada|Lovelace,2|Alan|Turing", s.people())
		assert.Empty(t, s.helpers())
	})
}

func TestTheOldApplicationCanClearAColumnThatHasMoved(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		s.sql(`UPDATE "Person" SET note = 'old'`)
		s.push(strings.Replace(before, "note", "remark", 1),
			options(plan.Expand, map[string]string{"Person.remark": "note", "Person.note": "remark"}))
		s.sql(`UPDATE "Person" SET note = NULL WHERE id = 1`)
		assert.Equal(t, "-|-,old|old", s.sql(`SELECT coalesce(note, '-'), coalesce(remark, '-') FROM "Person" ORDER BY id`))
	})
}

func TestABackfillThatHasBegunFollowsARename(t *testing.T) {
	on(t, map[string]opener{"postgres": pushtest.Postgres}, func(t *testing.T, s site) {
		slugged := strings.Replace(before, "note String?", "note String?\n slug String?", 1)
		s.push(slugged, options(plan.Expand, map[string]string{"Person.slug": `lower("Person".name)`}))
		next := options(plan.Expand, nil)
		next.Renames = map[string]string{"Person.name": "Person.title"}
		s.push(strings.Replace(slugged, "name", "title", 1), next)
		assert.Equal(t, "grace", s.sql(`INSERT INTO "Person" (id, title) VALUES (3, 'Grace') RETURNING slug`))
		s.push(before, options("", nil, "Person.slug"))
		assert.Empty(t, s.helpers())
	})
}

func TestAColumnIsFilledInItsWiderType(t *testing.T) {
	on(t, map[string]opener{"postgres": pushtest.Postgres, "mysql": pushtest.MySQL}, func(t *testing.T, s site) {
		with := func(fields string) string { return strings.Replace(before, "note String?", fields, 1) }
		entries := map[string]string{"Person.rate": "1.2345", "Person.total": "5000000000"}
		for _, phases := range [][]plan.Phase{{""}, {plan.Expand, plan.Contract}} {
			s.Converge(t, s.db, with(""), push.Options{AcceptDataLoss: true})
			s.push(with("rate Decimal? @db.Decimal(10, 2)\n total Int?"), options("", nil))
			for _, phase := range phases {
				s.push(with("rate Decimal @db.Decimal(14, 4)\n total BigInt"), options(phase, entries))
				if phase == plan.Expand {
					s.sql(`INSERT INTO "Person" (id, name) VALUES (3, 'Grace Hopper')`)
				}
			}
			assert.Equal(t, "1.2345|5000000000", s.sql(`SELECT DISTINCT rate, total FROM "Person"`))
		}
	})
}

func TestThePlanSaysThatAColumnIsFilledBeforeItsCast(t *testing.T) {
	t.Parallel()
	s := newSite(t, pushtest.Postgres)
	planned, err := s.plan(strings.Replace(before, "note String?", "note Int", 1), options("", map[string]string{"Person.note": "id"}))
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(planned.Warnings), "Person.note is filled as TEXT, and becomes INTEGER afterwards")
}
