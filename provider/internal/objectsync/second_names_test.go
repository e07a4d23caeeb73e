package objectsync_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

const allColumns = "CREATE VIEW docs AS SELECT * FROM doc;"

func TestAViewOfAllColumnsHasBothNamesUntilTheContract(t *testing.T) {
	t.Parallel()
	p := newProject(t, pushtest.Postgres(t))
	p.edit("title String", allColumns).converge()
	p.exec("INSERT INTO doc VALUES (1, 'a')")
	p.edit("heading String", allColumns).given.Renames = map[string]string{"doc.title": "doc.heading"}
	for _, step := range [][2]string{{"expand", `{"id":1,"heading":"a","title":"a"}`}, {"contract", `{"id":1,"heading":"a"}`}} {
		p.given.Phase = step[0]
		require.NoError(t, p.apply())
		assert.Equal(t, step[1], p.value("SELECT to_json(docs) FROM docs"))
	}
}

func TestAViewOfAllColumnsLetsAContractFillItsLastRows(t *testing.T) {
	t.Parallel()
	p := newProject(t, pushtest.Postgres(t))
	p.edit("title String", allColumns).converge()
	p.exec("CREATE SCHEMA other; CREATE TABLE other.ranks (id int, rank int)")
	p.edit("heading String; rank Int", allColumns).given.Renames = map[string]string{"doc.title": "doc.heading"}
	p.given.Phase, p.given.Backfill = "expand", map[string]string{"doc.rank": "(SELECT r.rank FROM other.ranks r WHERE r.id = doc.id)"}
	require.NoError(t, p.apply())
	p.exec("INSERT INTO doc (id, title) VALUES (1, 'a'); INSERT INTO other.ranks VALUES (1, 7)")
	p.given.Phase = "contract"
	require.NoError(t, p.apply())
	assert.JSONEq(t, `{"id":1,"heading":"a","rank":7}`, p.value("SELECT to_json(docs) FROM docs"))
}

func TestAViewOfAllColumnsLetsABackfillEndTheSecondNames(t *testing.T) {
	t.Parallel()
	const views = allColumns + "CREATE VIEW top AS SELECT * FROM docs;"
	type entries = map[string]string
	rank := entries{"doc.rank": "id + 6"}
	for name, c := range map[string]struct {
		fields, more      string
		renames, backfill entries
		want              string
	}{
		"nothing in the way": {fields: "score Int?; b Int?; rank Int", backfill: rank, want: `{"id":1,"score":null,"b":2,"rank":7}`},
		"another rename": {
			fields: "score Int?; c Int?; rank Int", renames: entries{"doc.b": "doc.c"}, backfill: rank,
			want: `{"id":1,"score":null,"c":2,"rank":7}`,
		},
		"a third name": {
			fields: "mark Int?; b Int?; rank Int", renames: entries{"doc.score": "doc.mark"}, backfill: rank,
			want: `{"id":1,"mark":null,"b":2,"rank":7}`,
		},
		"the rename is taken back": {fields: "points Int?; b Int?; rank Int", backfill: rank, want: `{"id":1,"points":null,"b":2,"rank":7}`},
		"the old name is used again": {
			fields: "score Int?; b Int?; points String", backfill: entries{"doc.points": "'new'"},
			want: `{"id":1,"score":null,"b":2,"points":"new"}`,
		},
		"the column is filled": {fields: "score Int; b Int?", backfill: entries{"doc.score": "5"}, want: `{"id":1,"score":5,"b":2}`},
		"the column is widened and filled": {
			fields: "score BigInt; b Int?", backfill: entries{"doc.score": "5000000000"}, want: `{"id":1,"score":5000000000,"b":2}`,
		},
		"a new view needs a later column": {
			fields: "score Int?; c Int?; rank Int; late Int?", more: "CREATE VIEW fresh AS SELECT * FROM doc WHERE late > 0;",
			renames: entries{"doc.b": "doc.c"}, backfill: rank, want: `{"id":1,"score":null,"c":2,"rank":7,"late":null}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, pushtest.Postgres(t))
			p.given.OnDrift = "fail"
			p.edit("points Int?; b Int?", views).converge()
			p.exec("INSERT INTO doc VALUES (1, NULL, 2)")
			p.given.Phase, p.given.Renames = "expand", entries{"doc.points": "doc.score"}
			require.NoError(t, p.edit("score Int?; b Int?", views).apply())
			p.given.Phase, p.given.Renames, p.given.Backfill = "", c.renames, c.backfill
			p.edit(c.fields, views+c.more).converge()
			assert.JSONEq(t, c.want, p.value("SELECT to_json(top) FROM top"))
		})
	}
}
