package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

func TestStepsAndTheirOrder(t *testing.T) {
	for name, c := range map[string]struct {
		edit edit
		want []string
	}{
		"nothing changes": {
			edit{from: related("Int", "Cascade"), to: related("Int", "Cascade")},
			nil,
		},
		"a key is added after both its tables": {
			edit{to: related("Int", "Cascade")},
			[]string{"create table User", "create table Post", "add foreign key Post_userId_fkey"},
		},
		"a key is dropped before both its tables": {
			edit{from: related("Int", "Cascade")},
			[]string{"drop foreign key Post_userId_fkey", "drop table User", "drop table Post"},
		},
		"drops come before what is created": {
			edit{from: model("a Int @unique"), to: model("b Int @unique")},
			[]string{"drop index T_a_key", "drop column T.a", "add column T.b", "create index T_b_key"},
		},
		"a key is taken off while its columns are cast": {
			edit{from: related("Int", "Cascade"), to: related("String", "Cascade")},
			[]string{
				"drop foreign key Post_userId_fkey", "alter column User.id", "alter column Post.userId", "add foreign key Post_userId_fkey",
			},
		},
		"a key stays through a widening": {
			edit{from: related("Int", "Cascade"), to: related("BigInt", "Cascade")},
			[]string{"alter column User.id", "alter column Post.userId"},
		},
		"a strict key does not": {
			edit{provider: "mysql", from: related("Int", "Cascade"), to: related("BigInt", "Cascade")},
			[]string{
				"drop foreign key Post_userId_fkey", "alter column User.id", "alter column Post.userId", "add foreign key Post_userId_fkey",
			},
		},
		"an enum that loses a value is replaced around its columns": {
			edit{from: "enum E {A;B}" + model("e E"), to: "enum E {A}" + model("e E")},
			[]string{"retire enum E", "create enum E", "alter column T.e", "drop enum E"},
		},
		"new enum values go where the schema has them": {
			edit{from: "enum E {B}", to: "enum E {A;B;C}"},
			[]string{"add enum value A before B", "add enum value C before the end"},
		},
		"an enum gives up its name to a table": {
			edit{from: "enum T {A}", to: model("")},
			[]string{"retire enum T", "create table T", "drop enum T"},
		},
		"indexes swap names through temporary ones": {
			edit{
				from: model(`a Int;b Int;@@index([a], map: "x");@@index([b], map: "y")`),
				to:   model(`a Int;b Int;@@index([a], map: "y");@@index([b], map: "x")`),
			},
			[]string{"rename index x to TEMP", "rename index y to TEMP", "rename index TEMP to y", "rename index TEMP to x"},
		},
		"keepRemoved only makes a column optional": {
			edit{from: model("a Int;b Int?") + "model Old {id Int @id}", to: model(""), options: plan.Options{KeepRemoved: true}},
			[]string{"alter column T.a"},
		},
		"ignored tables are neither dropped nor created": {
			edit{from: "model Theirs {id Int @id}", to: model(""), options: plan.Options{IgnoreTables: []string{"T*"}}},
			nil,
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, c.edit.steps(t)) })
	}
}

func TestParentsLoseColumnsFirstAndGainThemLast(t *testing.T) {
	family := func(field string) string {
		return "model Child {id Int @id;" + field + "}model Parent {id Int @id;" + field + "}"
	}
	e := edit{from: family("a Int?"), to: family("b Int?"), byHand: func(live *catalog.Database) {
		child, parent := live.Tables[0], live.Tables[1]
		child.Parents, parent.Children = []*catalog.Table{parent}, []*catalog.Table{child}
	}}
	assert.Equal(t, []string{"drop column Parent.a", "drop column Child.a", "add column Child.b", "add column Parent.b"}, e.steps(t))
}

func TestRecreatedKeyKeepsItsDetails(t *testing.T) {
	p := edit{from: related("Int", "Cascade"), to: related("Int", "Restrict"), byHand: func(live *catalog.Database) {
		key := live.Tables[1].ForeignKeys[0]
		key.Details, key.NotValid = "deferrable", true
	}}.plan(t)
	require.Len(t, p.Steps, 2)
	added := p.Steps[1].ForeignKey.To
	assert.Equal(t, []any{"RESTRICT", "deferrable", true}, []any{added.OnDelete, added.Details, added.NotValid})
	assert.Empty(t, p.Hazards(), "a NOT VALID key has no orphans to count")
}
