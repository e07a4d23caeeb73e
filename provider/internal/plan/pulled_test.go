package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

func TestWhatAPullLeavesOutStays(t *testing.T) {
	for name, c := range map[string]struct {
		edit edit
		want []string
	}{
		"Prisma's own tables": {
			edit{from: `model A {id Int @id;@@map("_prisma_migrations")}model B {datamodel_steps Int @id;@@map("_Migration")}`},
			nil,
		},
		"but not another table of such a name": {
			edit{from: `model B {id Int @id;@@map("_Migration")}`},
			[]string{"drop table _Migration"},
		},
		"a commented-out column, with its index": {
			edit{from: model(`n Int @unique @map("1");old Int`), to: model(`// 1 Int @unique @map("1")`)},
			[]string{"drop column T.old"},
		},
		"a second unique index on a column": {
			edit{
				from: model(`a Int @unique;b Int @unique(map: "z")`), to: model("a Int @unique;b Int"),
				byHand: func(live *catalog.Database) { live.Tables[0].Indexes[2].Keys[0].Column = "a" },
			},
			nil,
		},
		"a hand-made index": {
			edit{
				from: model("a Int;@@index([a])"), to: model("a Int"),
				byHand: func(live *catalog.Database) { live.Tables[0].Indexes[1].HandMade = true },
			},
			nil,
		},
		"a generated column": {
			edit{
				from: model("a Int"), to: model(""),
				byHand: func(live *catalog.Database) { live.Tables[0].Column("a").Generated = true },
			},
			nil,
		},
		"an enum that a function uses": {
			edit{from: "enum E {A}enum F {A}", byHand: func(live *catalog.Database) { live.Enums[0].UsedElsewhere = true }},
			[]string{"drop enum F"},
		},
		"a key to an unmanaged table": {
			edit{
				from: related("Int", "Cascade"), to: "model Post {id Int @id;userId Int}",
				byHand: func(live *catalog.Database) { live.Tables[0].Unmanaged = true },
			},
			nil,
		},
		"the names and actions of a hand-made join table": {
			edit{from: manyToMany("Mood"), to: manyToMany("Mood"), byHand: func(live *catalog.Database) {
				join := live.Tables[2]
				join.Indexes[0].Name, join.Indexes[1].Name, join.ForeignKeys[0].OnDelete = "pair", "back", "RESTRICT"
			}},
			nil,
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, c.edit.steps(t)) })
	}
}
