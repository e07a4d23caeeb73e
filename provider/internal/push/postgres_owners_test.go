package push_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

func TestViewOfAnotherRoleIsNamedBeforeAnyChange(t *testing.T) {
	d := pushtest.Postgres(t)
	db := d.Open(t)
	d.Converge(t, db, model("c Int"), push.Options{})
	name := d.URL[strings.LastIndex(d.URL, "/")+1:]
	dbtest.Exec(t, dbtest.Postgres(t).URL(name),
		`CREATE ROLE `+name+`; CREATE VIEW theirs AS SELECT c FROM "T"; ALTER VIEW theirs OWNER TO `+name)

	_, err := d.New(t, model("c BigInt"), push.Options{}).Plan(t.Context(), db)
	require.ErrorContains(t, err, `view theirs must be dropped and made again, but it belongs to the role "`+name+`"`)
}

func TestKeysOfPostgres18KeepTheirClauses(t *testing.T) {
	d := pushtest.Postgres(t)
	if d.Query(t, "SELECT current_setting('server_version_num')::int < 180000")[0][0] == "t" {
		t.Skip("these keys are new in PostgreSQL 18")
	}
	d.Query(t, `CREATE TABLE "Stay" (room int4range, nights daterange, PRIMARY KEY (room, nights WITHOUT OVERLAPS));
		CREATE TABLE "T" (id int PRIMARY KEY, up int CONSTRAINT "T_up_fkey" REFERENCES "T" NOT ENFORCED)`)
	schema := func(action string) string {
		return model("up Int?\nparent T? @relation(\"up\", fields: [up], references: [id], onDelete: "+
			action+")\nbelow T[] @relation(\"up\")") +
			"\nmodel Stay {\nroom Unsupported(\"int4range\")\nnights Unsupported(\"daterange\")\n@@ignore\n}"
	}
	d.Converge(t, d.Open(t), schema("Cascade"), push.Options{})
	require.Equal(t, [][]string{
		{"PRIMARY KEY (room, nights WITHOUT OVERLAPS)"},
		{`FOREIGN KEY (up) REFERENCES "T"(id) ON UPDATE CASCADE ON DELETE CASCADE NOT ENFORCED`},
	}, d.Query(t, `SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname IN ('Stay_pkey', 'T_up_fkey') ORDER BY conname`))
}
