package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// manyToMany has an implicit relation between Song and a model of that name.
func manyToMany(name string) string {
	return "model Song {id Int @id;others " + name + "[]}model " + name + " {id Int @id;songs Song[]}"
}

func TestRenames(t *testing.T) {
	for name, c := range map[string]struct {
		edit edit
		want []string
	}{
		"a column takes its index along": {
			edit{from: model("a Int @unique"), to: model("b Int @unique"), options: renaming("T.a", "T.b")},
			[]string{"rename column a to b", "rename index T_a_key to T_b_key"},
		},
		"a rename that has run does nothing": {
			edit{from: model("b Int"), to: model("b Int"), options: renaming("T.a", "T.b")},
			nil,
		},
		"a chain goes straight to its end": {
			edit{from: model("a Int"), to: model("c Int"), options: renaming("T.a", "T.b", "T.b", "T.c")},
			[]string{"rename column a to c"},
		},
		"a column may be named under its old table": {
			edit{from: "model Old {id Int @id;a Int}", to: model("b Int"), options: renaming("Old", "T", "Old.a", "b")},
			[]string{"rename table Old to T", "rename column a to b", "rename index Old_pkey to T_pkey"},
		},
		"an enum value is renamed in place": {
			edit{from: "enum E {A}" + model("e E"), to: "enum E {B}" + model("e E"), options: renaming("E.A", "E.B")},
			[]string{"rename enum value A to B"},
		},
		"case alone is a rename where the server ignores it": {
			edit{
				provider: "mysql", from: model("name Int"), to: model("Name Int"),
				byHand: func(live *catalog.Database) { live.CaseInsensitiveColumns = true },
			},
			[]string{"rename column name to Name"},
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, c.edit.steps(t)) })
	}
}

func TestRenamesThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		edit edit
		want string
	}{
		"to nothing": {
			edit{from: model("a Int"), to: model("b Int"), options: renaming("T.a", "T.c")},
			"which the schema does not have",
		},
		"two to one": {
			edit{from: model("a Int;b Int"), to: model("c Int"), options: renaming("T.a", "T.c", "T.b", "T.c")},
			"both \"T.a\" and \"T.b\" exist",
		},
		"a column to a table": {
			edit{from: model("a Int"), to: model("") + "model U {id Int @id}", options: renaming("T.a", "U")},
			"another kind of object",
		},
		"undone under keepRemoved": {
			edit{
				from: model("b Int"), to: model("a Int?"),
				options: plan.Options{KeepRemoved: true, Renames: map[string]string{"T.a": "T.b"}},
			},
			"its values are in T.b",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := c.edit.tryPlan(t)
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestJoinTableSwapsItsColumnsOnlyWhenItsModelsChangeOrder(t *testing.T) {
	swap := []string{"rename column A to TEMP", "rename column B to A", "rename column TEMP to B"}
	steps := edit{from: manyToMany("Mood"), to: manyToMany("Tone"), options: renaming("Mood", "Tone")}.steps(t)
	assert.Equal(t, append([]string{"rename table Mood to Tone", "rename table _MoodToSong to _SongToTone"}, swap...), steps[:5])

	steps = edit{from: manyToMany("Mood"), to: manyToMany("Genre"), options: renaming("Mood", "Genre")}.steps(t)
	assert.Contains(t, steps, "rename table _MoodToSong to _GenreToSong")
	assert.NotContains(t, steps, swap[1])
}
