package bench

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

// planning is the plan of some scripts, after others that it first deploys.
func planning(t testing.TB, database string, applied, pending []string) []string {
	dir := t.TempDir()
	for i, script := range slices.Concat(applied, pending) {
		folder := filepath.Join(dir, fmt.Sprintf("%05d", i))
		require.NoError(t, os.Mkdir(folder, 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "migration.sql"), []byte(script), 0o600))
		if i == len(applied)-1 {
			require.Zero(t, cli.Run(t.Context(), []string{"deploy", "--url", database, "--migrations", dir}, io.Discard, io.Discard))
		}
	}
	return []string{"plan", "--json", "--migrations", dir}
}

func numbered(count int, format string) (scripts []string) {
	for i := range count {
		scripts = append(scripts, fmt.Sprintf(format, i))
	}
	return scripts
}

func TestAPlanOfManyScriptsTakesNoMoreRoundTrips(t *testing.T) {
	link := newLink(t, dbtest.Postgres(t).NewDatabase(t), 0)
	wide := []string{"CREATE TABLE t (" + strings.Join(numbered(1000, "c%d int DEFAULT 1"), ", ") + "); INSERT INTO t DEFAULT VALUES"}
	trips := func(applied, pending []string, losses int) int64 {
		arguments := append(planning(t, link.url, applied, pending), "--url", link.url)
		var out bytes.Buffer
		link.trips.Store(0)
		cli.Run(t.Context(), arguments, &out, io.Discard)
		assert.Equal(t, losses, strings.Count(out.String(), `"rows": 1,`))
		return link.trips.Load()
	}
	const drop = "ALTER TABLE t DROP COLUMN c%d"
	assert.Equal(t, trips(nil, []string{"SELECT 1"}, 0), trips(nil, []string{"DROP TABLE IF EXISTS t; " + wide[0]}, 0), "an empty database")
	idle := trips(wide, nil, 0)
	assert.Equal(t, idle, trips(wide, []string{"ALTER TABLE t ADD a int"}, 0))
	assert.Equal(t, idle+2, trips(wide, numbered(10, drop), 10))
	assert.Equal(t, idle+2, trips(wide, numbered(1000, drop), 1000))
}

// The peer is a plan of the same scripts in comments, in which there is nothing to review.
func BenchmarkReview(b *testing.B) {
	database := dbtest.Postgres(b).NewDatabase(b)
	applied := numbered(100, "CREATE TABLE t%[1]d (id int PRIMARY KEY, a text); INSERT INTO t%[1]d SELECT generate_series(1, 1000), 'a'")
	heading("A plan after 100 migrations", "Pending", "Reviewed", "In comments", "Ratio")
	for _, script := range []string{"ALTER TABLE t1 ADD b int", "CREATE INDEX ON t1 (a)", "ALTER TABLE t1 DROP a"} {
		var reviewed, plain samples
		command := func(script string) program {
			// A plan with changes exits with 2.
			return append(program{"sh", "-c", `"$@" || test $? = 2`, "sh", dbmigrate},
				planning(b, database, applied, []string{script})...)
		}
		with, without := command(script), command("-- "+script)
		for range 21 {
			reviewed.add(with.seconds(b, database))
			plain.add(without.seconds(b, database))
		}
		row("`%s` | %.1f ms | %.1f ms | %.2f", script, 1000*reviewed.median(), 1000*plain.median(), reviewed.median()/plain.median())
	}
}
