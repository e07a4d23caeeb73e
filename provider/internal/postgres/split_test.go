package postgres

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
	statements, err := Dialect{}.Split(script)
	require.NoError(t, err)
	for _, statement := range statements {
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

func FuzzSplit(f *testing.F) {
	for _, statement := range whole {
		f.Add(statement + ";\nCOMMIT AND CHAIN; SET a = 1")
	}
	f.Fuzz(func(t *testing.T, script string) {
		var found []string
		for s := (scanner{text: script}); s.at < len(script); {
			if span := s.statement(); len(span.head) > 0 {
				text := script[span.start:span.end]
				again := scanner{text: text}
				require.Equal(t, len(text), again.statement().end, "a statement splits again")
				found = append(found, tokens(text)...)
			}
		}
		semicolon := func(token string) bool { return token == ";" }
		require.Equal(t, strings.Join(slices.DeleteFunc(tokens(script), semicolon), " "), strings.Join(slices.DeleteFunc(found, semicolon), " "))
		statements, _ := Dialect{}.Split(script)
		for _, statement := range statements {
			require.LessOrEqual(t, statement.Line, strings.Count(script, "\n")+1)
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
