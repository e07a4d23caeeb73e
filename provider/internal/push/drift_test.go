package push_test

import (
	"strings"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const released = `
enum Role {
  USER
  ADMIN
}
model Team {
  id    Int    @id
  users User[]
}
model User {
  id     Int     @id
  name   String? @default("x") @db.VarChar(20)
  age    Int?
  role   Role    @default(USER)
  teamId Int?
  team   Team?   @relation(fields: [teamId], references: [id])
  @@index([age])
}
model Spare {
  id Int @id
}`

func onEachDialect(t *testing.T, test func(t *testing.T, d pushtest.Database, portable func(string) string)) {
	for name, open := range map[string]func(testing.TB) pushtest.Database{
		"postgres": pushtest.Postgres, "mysql": pushtest.MySQL, "sqlite": pushtest.SQLite,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t), func(schema string) string {
				if name == "sqlite" {
					return strings.ReplaceAll(schema, " @db.VarChar(20)", "")
				}
				return schema
			})
		})
	}
}

func changes(t *testing.T, d pushtest.Database, schema string) (all []string) {
	differences, err := d.New(t, schema, push.Options{}).Differences(t.Context(), d.Open(t))
	require.NoError(t, err)
	for _, change := range differences {
		all = append(all, change.Kind+" "+change.Object)
	}
	return all
}

func TestDriftIsKeptRefusedOrRevertedBesideAnEdit(t *testing.T) {
	onEachDialect(t, func(t *testing.T, d pushtest.Database, portable func(string) string) {
		db, before := d.Open(t), portable(released)
		// On SQLite, the new default rebuilds the table.
		after := strings.NewReplacer(`@default("x")`, `@default("y")`, "@@index([age])", "@@index([age])\n  bio String?").Replace(before)
		d.Converge(t, db, before, push.Options{})
		dropIndex := `DROP INDEX "User_age_idx"`
		if d.Provider == psl.MySQL {
			dropIndex += ` ON "User"`
		}
		d.Query(t, `CREATE TABLE hotfix (id int PRIMARY KEY); CREATE INDEX by_hand ON "User" (name, age);
			ALTER TABLE "User" ADD extra int; DROP TABLE "Spare"; `+dropIndex)
		drift := []string{
			"drop table hotfix", "drop index User.by_hand", "drop column User.extra", "create table Spare", "create index User.User_age_idx",
		}

		_, err := d.New(t, after, push.Options{Drift: d.Since(t, before, push.RefuseDrift)}).Apply(t.Context(), db)
		require.Equal(t, failure.Forbidden, failure.From(err).Kind)
		for _, change := range drift {
			assert.ErrorContains(t, err, change)
		}
		assert.NotContains(t, err.Error(), "bio")

		kept := d.Converge(t, db, after, push.Options{Drift: d.Since(t, before, push.KeepDrift)})
		assert.Regexp(t, `(?s)these changes are not made.*hotfix.*The edit explains these.*add column User.bio`, kept.Warnings[0])
		assert.ElementsMatch(t, drift, changes(t, d, after))

		reverted := d.Converge(t, db, after, push.Options{Drift: d.Since(t, after, push.RevertDrift)})
		assert.Contains(t, reverted.Warnings[0].String(), "does not explain")
		assert.Empty(t, changes(t, d, after))
	})
}

func TestWhatAnEditDoesToDrift(t *testing.T) {
	const hotfix = `CREATE INDEX by_hand ON "User" (name)`
	for name, c := range map[string]struct {
		byHand, from, to string
		options          push.Options
		// left are the changes that keeping the drift leaves undone, and refused is the error instead.
		left    []string
		refused string
	}{
		"a widened column keeps its type under a new default": {
			byHand: `ALTER TABLE "User" ALTER name TYPE text`, from: `"x"`, to: `"y"`, left: []string{"alter column User.name"},
		},
		"a hand-made value stays beside a new one": {
			byHand: `ALTER TYPE "Role" ADD VALUE 'BOT'`, from: "ADMIN", to: "ADMIN\nGUEST",
			left: []string{"create enum Role", "alter column User.role", "drop enum Role"},
		},
		"a hand-made enum stays with its table": {
			byHand: `CREATE TYPE mood AS ENUM ('a'); CREATE TYPE idle AS ENUM ('a'); CREATE TABLE log (m mood)`,
			left:   []string{"drop table log", "drop enum idle", "drop enum mood"},
		},
		"a changed key stays changed": {
			byHand: `ALTER TABLE "User" DROP CONSTRAINT "User_teamId_fkey", ADD FOREIGN KEY ("teamId") REFERENCES "Team" ON DELETE CASCADE`,
			left:   []string{"drop foreign key User", "add foreign key User.User_teamId_fkey"},
		},
		"a dropped key stays dropped": {
			byHand: `ALTER TABLE "User" DROP CONSTRAINT "User_teamId_fkey"`, left: []string{"add foreign key User.User_teamId_fkey"},
		},
		"a dropped column takes its index along": {
			byHand: `ALTER TABLE "User" DROP age`, left: []string{"add column User.age", "create index User.User_age_idx"},
		},
		"a dropped table takes the keys to it along": {
			byHand: `DROP TABLE "Team" CASCADE`, left: []string{"create table Team", "add foreign key User.User_teamId_fkey"},
		},
		"a renamed index keeps its name": {
			byHand: `ALTER INDEX "User_age_idx" RENAME TO mine`, left: []string{"rename index User.User_age_idx"},
		},
		"a hotfix that the schema takes up is adopted": {byHand: hotfix, from: "@@index([age])", to: "@@index([age])\n@@index([name])"},
		"a hand-made index goes with its column":       {byHand: hotfix, from: "name ", to: "// "},
		"a hand-made index follows a rename": {
			byHand: hotfix, from: "name ", to: "title ", left: []string{"drop index User.by_hand"},
			options: push.Options{Options: plan.Options{Renames: map[string]string{"User.name": "User.title"}}},
		},
		"a drop that is approved by name is made": {
			byHand: `CREATE TABLE old (n int); INSERT INTO old VALUES (1)`, options: push.Options{AcceptDataLossFor: []string{"old"}},
		},
		"an edit to a dropped table": {byHand: `DROP TABLE "Spare"`, from: "model Spare {", to: "model Spare {\nn Int?", refused: "table Spare"},
		"a new index on a dropped column": {
			byHand: `ALTER TABLE "User" DROP name`, from: "@@index([age])", to: "@@index([name])", refused: "User.User_name_idx needs",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := pushtest.Postgres(t)
			db, after := d.Open(t), strings.Replace(released, c.from, c.to, 1)
			d.Converge(t, db, released, push.Options{})
			d.Query(t, c.byHand)
			c.options.Drift = d.Since(t, released, push.KeepDrift)
			if c.refused != "" {
				_, err := d.New(t, after, c.options).Apply(t.Context(), db)
				require.ErrorContains(t, err, c.refused)
				return
			}
			d.Converge(t, db, after, c.options)
			assert.ElementsMatch(t, c.left, changes(t, d, after))
		})
	}
}

func TestAReviewedChangeToAColumnAllowsNoOtherChangeToIt(t *testing.T) {
	d := pushtest.Postgres(t)
	db := d.Open(t)
	d.Converge(t, db, model("n Int @default(1)"), push.Options{})
	reviewed := d.Reviewed(t, db, model("n Int @default(2)"), push.Options{})
	d.Query(t, `ALTER TABLE "T" ALTER n DROP NOT NULL`)
	_, err := d.New(t, model("n Int @default(2)"), reviewed).Apply(t.Context(), db)
	require.ErrorContains(t, err, "not in the reviewed plan, so nothing was changed\n  alter column T.n NOT NULL\n")
}
