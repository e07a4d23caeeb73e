package push_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReviewersRoleGetsTheSamePlan(t *testing.T) {
	const (
		before = "enum E {\nA\nB\n}\nmodel T {\nid Int @id\nold String?\nn Int\nname String?\ne E?\n}\nmodel Gone {\nid Int @id\n}"
		after  = "enum F {\nA\n}\nmodel T {\nid Int @id\nn BigInt @unique\ntitle String?\ne F?\n}"
	)
	options := push.Options{Options: plan.Options{Renames: map[string]string{"T.name": "T.title", "E": "F"}}}
	for name, c := range map[string]struct {
		grant   string
		counted bool
	}{
		"may only read":      {`GRANT SELECT ON ALL TABLES IN SCHEMA public TO %[1]s`, true},
		"read-only":          {`GRANT app TO %[1]s; ALTER ROLE %[1]s SET default_transaction_read_only = on`, true},
		"may not read":       {`SELECT '%[1]s'`, false},
		"under a policy":     {`GRANT SELECT ON ALL TABLES IN SCHEMA public TO %[1]s; ALTER TABLE "T" ENABLE ROW LEVEL SECURITY`, false},
		"under a forced one": {`GRANT SELECT ON "T" TO %[1]s; ALTER TABLE "T" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY`, false},
		"its owner, on a replica": {`GRANT app TO %[1]s; ALTER ROLE %[1]s SET default_transaction_read_only = on;
			ALTER TABLE "T" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY`, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, server := pushtest.Postgres(t), dbtest.Postgres(t)
			d.Converge(t, d.Open(t), before, push.Options{})
			d.Query(t, `INSERT INTO "T" VALUES (1, 'x', 1, 'a', 'A'); CREATE VIEW v AS SELECT n, name FROM "T";
				CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT id FROM "T"'`)
			role, database := server.NewName(), path.Base(d.URL)
			dbtest.Exec(t, server.URL(database), fmt.Sprintf("CREATE ROLE %[1]s LOGIN PASSWORD 'reviewing'; "+c.grant, role))
			reviewer := pushtest.OpenPostgres(t, "postgresql://"+role+":reviewing@"+server.Addr()+"/"+database)

			planned, err := d.New(t, after, options).Plan(t.Context(), reviewer)
			require.Contains(t, strings.Join(planned.Statements, "\n"), `DROP COLUMN "old"`, err)
			loss := planned.Losses[len(planned.Losses)-1]
			assert.Equal(t, []any{"T.old", !c.counted}, []any{loss.Name, loss.Uncounted})
			if c.counted {
				require.Equal(t, failure.Forbidden, failure.From(err).Kind, err)
			} else {
				require.NoError(t, err)
				assert.Regexp(t, `(?s)could not count.*drop column T.old.*make T \(n\) unique`, fmt.Sprint(planned.Warnings))
			}
			_, err = d.New(t, after, options).Apply(t.Context(), reviewer)
			require.Error(t, err)

			pinned := options
			pinned.AcceptDataLoss, pinned.Limits.Pins = true, []program.Pin{program.NewPin("the review", planned.Program.Changes)}
			d.Query(t, `ALTER TABLE "T" NO FORCE ROW LEVEL SECURITY`)
			d.Converge(t, d.Open(t), after, pinned)
		})
	}
}

func TestAReviewersAccountOnMySQL(t *testing.T) {
	dbtest.EachMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		for grant, counted := range map[string]bool{"SELECT": true, "REFERENCES": false} {
			d := pushtest.OnMySQL(t, server)
			d.Converge(t, d.Open(t), model("old String?\nn Int"), push.Options{})
			d.Query(t, `INSERT INTO T VALUES (1, 'x', 1)`)
			user, database := server.NewName(), path.Base(d.URL)
			dbtest.Exec(t, server.URL(""),
				fmt.Sprintf("CREATE USER %[1]s IDENTIFIED BY 'reviewing'; GRANT %s ON %s.* TO %[1]s", user, grant, database))
			reviewer := pushtest.OpenMySQL(t, "mysql://"+user+":reviewing@"+server.Addr()+"/"+database)
			planned, err := d.New(t, model("n BigInt\nm Int?"), push.Options{AcceptDataLoss: true}).Plan(t.Context(), reviewer)
			require.NoError(t, err, grant)
			require.Len(t, planned.Losses, 1)
			assert.Equal(t, !counted, planned.Losses[0].Uncounted)
			assert.Contains(t, strings.Join(planned.Statements, "\n"), "DROP COLUMN `old`")
		}
	})
}
