package postgres

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// whole are single statements that a careless splitter would cut, or run into the next.
var whole = []string{
	`SELECT 'a;''b', "c;""d"`,
	`SELECT E'a\';b', 'c\', e'\\'`,
	"SELECT E'a' -- c;\n '\\';b'",
	`SELECT date'a\', U&'d;'`,
	`SELECT $$;$$, $é1$ $$; $e$ $é1$, a$b$, $1`,
	"SELECT /* a; /* it's; */ ; */ 1 -- b;\r+ 2",
	`CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)`,
	`CREATE OR REPLACE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT 2 AS end; END`,
	`create procedure p() begin /* */ atomic end`,
	`CREATE FUNCTION f(begin atomic) RETURNS int RETURN CASE WHEN true THEN 1 END`,
	`SELECT begin atomic FROM t`,
	`ROLLBACK TO s`,
}

func split(t testing.TB, script string) (texts []string) {
	for statement, err := range history.Statements(Dialect{}.Split(script, catalog.Name{})) {
		require.NoError(t, err)
		texts = append(texts, statement.SQL)
	}
	return texts
}

func TestSplitFindsWhatWasJoined(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	joints := []string{";", " ;;\r\n", "; -- it's;\n", "/* ; */;/* /* $$ */ ' */"}
	for range 500 {
		var wanted []string
		var script strings.Builder
		for range 5 {
			statement := whole[random.IntN(len(whole))]
			wanted = append(wanted, statement)
			script.WriteString(statement + joints[random.IntN(len(joints))])
		}
		require.Equal(t, wanted, split(t, script.String()), script.String())
	}
}

func TestSplitLeavesWhatIsOpenToTheServer(t *testing.T) {
	for _, open := range []string{"/* a; DROP TABLE t", "'a; b", `"a; b`, "$x$ a; b", `E'a\`, "(a; b"} {
		assert.Equal(t, []string{"SELECT 1", open}, split(t, "SELECT 1;"+open))
	}
}

func TestSplitFollowsHowStringsAreRead(t *testing.T) {
	wanted := []string{
		"SET standard_conforming_strings = off", `SELECT 'a\';b'`, "RESET standard_conforming_strings", `SELECT 'a\'`, "SELECT 1",
	}
	assert.Equal(t, wanted, split(t, strings.Join(wanted, ";")))
}

func FuzzSplit(f *testing.F) {
	for _, statement := range whole {
		f.Add(statement + ";\nCOMMIT AND CHAIN; SET a = 1")
	}
	f.Fuzz(func(t *testing.T, script string) {
		rest := script
		for statement, err := range history.Statements(Dialect{}.Split(script, catalog.Name{})) {
			if err != nil {
				return
			}
			require.LessOrEqual(t, statement.Line, sqlscan.CountLineEnds(script)+1)
			if statement.SQL == "" || statement.Kind != history.Plain || statement.Copy != nil || statement.Scope == history.ForScript {
				continue
			}
			var found bool
			_, rest, found = strings.Cut(rest, statement.SQL)
			require.True(t, found, "a statement is not a part of the script, in its order")
			require.Equal(t, []string{statement.SQL}, split(t, statement.SQL), "a statement splits again")
		}
	})
}

// BenchmarkSplit repeats the texts that would show time growing faster than length.
func BenchmarkSplit(b *testing.B) {
	for _, piece := range []string{"/*", "$a", "$a$$b", "E''\n", "(", "SELECT 1;\n"} {
		b.Run(piece, func(b *testing.B) {
			script := strings.Repeat(piece, 1<<20/len(piece))
			b.SetBytes(int64(len(script)))
			for b.Loop() {
				split(b, script)
			}
		})
	}
}
