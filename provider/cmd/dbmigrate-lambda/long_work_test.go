package main

import (
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/lambdatest"
)

func TestABackfillOutlastsOneCall(t *testing.T) {
	r := newRunner(t)
	r.cli(0, "push", "")
	dbtest.Exec(t, r.url, `INSERT INTO "User" (id) SELECT generate_series(1, 3000); CREATE SEQUENCE visits`)
	r.Update(func(s *lambdatest.State) { s.Timeout = 3 * time.Second })

	// The first call stands still in its second batch, until its time is up.
	r.cli(0, "push", "twice Int", "--budget", "1s", "--backfill",
		`User.twice=id * 2 + CASE WHEN id <> 1500 THEN 0 WHEN nextval('visits') > 1 THEN 0 ELSE length(pg_sleep(60)::text) END`)
	assert.Equal(t, [][]string{{"3000", "2"}},
		dbtest.Query(t, r.url, `SELECT count(*), (SELECT last_value FROM visits) FROM "User" WHERE twice = id * 2`))
}

func TestAChangeOfTypeOutlastsOneCall(t *testing.T) {
	r := newRunner(t)
	r.cli(0, "push", "views Int\n note String")
	// The check stands still at the first copy of a row in the second batch, until that call's time is up.
	dbtest.Exec(t, r.url, `INSERT INTO "User" SELECT n, n, repeat('x', 1500) FROM generate_series(1, 3000) n;
		CREATE SEQUENCE visits; CREATE SEQUENCE first_row;
		ALTER TABLE "User" ADD CHECK (CASE id WHEN 1 THEN nextval('first_row') > 0
			WHEN 1500 THEN CASE nextval('visits') WHEN 2 THEN pg_sleep(60) IS NOT NULL ELSE true END ELSE true END)`)
	r.Update(func(s *lambdatest.State) { s.Timeout = 6 * time.Second })

	output, err := exec.Command(built.CLI(t), "push", "--schema", writeSchema(t, "views BigInt\n note String"),
		"--runner-function", lambdatest.ARN("runner"), "--budget", "1s").CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, [][]string{{"bigint", "3000"}},
		dbtest.Query(t, r.url, `SELECT pg_typeof(views), count(*) FROM "User" WHERE views = id GROUP BY 1`))
	// Adding the check counts as one visit.
	assert.Equal(t, [][]string{{"2", "3"}}, dbtest.Query(t, r.url, "SELECT f.last_value, v.last_value FROM first_row f, visits v"),
		"the first batch is copied once, and the second twice")
}
