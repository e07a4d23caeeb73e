package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHazards(t *testing.T) {
	for name, c := range map[string]struct {
		edit edit
		want []string
	}{
		"new tables and safe changes": {
			edit{from: model("a Int;b Int"), to: model("a BigInt;b Int?;c Int?;d Int @default(1)") + related("Int", "Cascade")},
			nil,
		},
		"drops": {
			edit{from: model("a Int") + "model Old {id Int @id}", to: model("")},
			[]string{"droppedRows: drop table Old", "droppedValues: drop column T.a"},
		},
		"required columns": {
			edit{from: model("a Int?"), to: model("a Int;b Int")},
			[]string{"missingValues: make column T.a required", "missingValues: add required column T.b with no default"},
		},
		"a cast may merge unique values": {
			edit{from: model("a Float @unique"), to: model("a Int @unique")},
			[]string{"alteredValues: cast column T.a from DOUBLE PRECISION to INTEGER", "duplicates: make T (a) unique"},
		},
		"no cast": {
			edit{from: model("a DateTime"), to: model("a Int")},
			[]string{"remadeValues: remake column T.a (no cast from TIMESTAMP(3) to INTEGER)", "missingValues: make column T.a required"},
		},
		"an enum value is removed": {
			edit{from: "enum E {A;B}" + model("e E"), to: "enum E {A}" + model("e E")},
			[]string{"rejectedValues: remove B from enum E of column T.e"},
		},
		"a new key": {
			edit{from: "model User {id Int @id}model Post {id Int @id;userId Int}", to: related("Int", "Cascade")},
			[]string{"orphans: add foreign key Post (userId) to User"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.edit.plan(t)
			var got []string
			for _, hazard := range p.Hazards() {
				got = append(got, string(hazard.Risk)+": "+p.Describe(hazard))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestRenameIsSuggestedOnlyForOneCandidate(t *testing.T) {
	for name, c := range map[string]struct {
		edit edit
		want string
	}{
		"one column of the type": {
			edit{from: model("a Int"), to: model("b BigInt?;c String?")},
			"T.a to T.b",
		},
		"two columns of the type": {
			edit{from: model("a Int"), to: model("b Int?;c Int?")},
			"",
		},
		"a similar table": {
			edit{from: "model Old {id Int @id;a Int}", to: model("a Int")},
			"Old to T",
		},
		"an enum value": {
			edit{from: "enum E {A}" + model("e E"), to: "enum E {B}" + model("e E")},
			"E.A to E.B",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, got := c.edit.plan(t), ""
			if from, to, found := p.LikelyRename(p.Hazards()[0]); found {
				got = p.Label(from) + " to " + p.Label(to)
			}
			assert.Equal(t, c.want, got)
		})
	}
}
