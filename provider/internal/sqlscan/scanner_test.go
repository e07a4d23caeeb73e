package sqlscan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var kindLetters = [...]string{Word: "w", QuotedName: "q", String: "s", Number: "n", Comment: "c", Executable: "x", Delimiter: "d"}

// spell writes each token as its kind's letter and its text, with a ! if it is never closed.
func spell(s Scanner) string {
	var parts []string
	for token := s.Next(); token.Kind != End; token = s.Next() {
		part := token.Text
		if token.Kind != Symbol {
			part = kindLetters[token.Kind] + "<" + part + ">"
		}
		if token.Unclosed {
			part += "!"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

var samples = []struct {
	dialect   Dialect
	sql, want string
}{
	{PostgreSQL, `NEW."a""b"::é$1`, `w<NEW> . q<"a""b"> : : w<é$1>`},
	{PostgreSQL, `'a\' E'\'' date'b' x'1F' U&"\0061" u&1`, `s<'a\'> s<E'\''> w<date> s<'b'> s<x'1F'> q<U&"\0061"> w<u> & n<1>`},
	{PostgreSQL, "E'a' -- c\n '\\'' 'b'", "s<E'a' -- c\n '\\''> s<'b'>"},
	{PostgreSQL, `$$a$b$$ $é$ $$ $é$ $1 $a`, `s<$$a$b$$> s<$é$ $$ $é$> $ n<1> $ w<a>`},
	{PostgreSQL, "1 /* /* */ */ -- a\r.5 1..2 1.5e-3 0x1F t.1 # `", "n<1> n<.5> n<1> . . n<2> n<1.5e-3> n<0x1F> w<t> . n<1> # `"},
	{PostgreSQL, "\uFEFFa /* /* */", "w<a> c</* /* */>!"},
	{PostgreSQL, "$x$ a", "s<$x$ a>!"},
	{PostgreSQL, `E'a\`, `s<E'a\>!`},
	{MySQL, "`a``\\` \"b\\\"\" e'c''' 1--1 -- x\ry\n# z\n$a 1a 1e3 0x1F",
		"q<`a``\\`> s<\"b\\\"\"> w<e> s<'c'''> n<1> - - n<1> w<$a> w<1a> n<1e3> n<0x1F>"},
	{MySQL, "/*M!999999\\- x */ /*!50003 a /* /* */ */ */", "x</*!50003> w<a> x<*/> * /"},
	{SQLite, "[a\"]] \"b\" `c` 'd\\' x'00' --e\rf\n/* /* */ #", "q<[a\"]> ] q<\"b\"> q<`c`> s<'d\\'> s<x'00'> #"},
}

func TestEachDialectHasItsOwnRules(t *testing.T) {
	for _, sample := range samples {
		assert.Equal(t, sample.want, spell(sample.dialect.Scan(sample.sql)))
	}
}

func TestSettingsChangeTheRules(t *testing.T) {
	s := MySQL.Scan("END$$ 1$$ '$$\\' # a\rb /*! $$ */")
	s.Delimiter, s.BackslashEscapes, s.CREndsLine, s.Comments = "$$", false, true, true
	assert.Equal(t, `w<END> d<$$> n<1> d<$$> s<'$$\'> c<# a> w<b> x</*!> w<$$> x<*/>`, spell(s))
}

func TestNamesAndValuesAreWhatTheServerReads(t *testing.T) {
	for dialect, values := range map[Dialect]map[string]string{
		PostgreSQL: {
			`ÉtÉ_A`: "ÉtÉ_a", `"A""b"`: `A"b`, `'it''s\n'`: `it's\n`, `$a$'' $$$a$`: `'' $$`, "'a' -- it's\n'b'": "ab", `'open`: "open",
			`E'\n\'\\\101\x41\u00e9\uD83D\uDE00\q'`: "\n'\\AAé😀q", `U&"d\0061\+01F600\\"`: `da😀\`, "''\n'a'": "a",
		},
		MySQL:  {"Ab": "Ab", "`a``b\\n`": "a`b\\n", `"a""\"'\0\Z\%\q"`: "a\"\"'\x00\x1a\\%q", `N'a'`: "a"},
		SQLite: {`[a""b]`: `a""b`, `'a\'`: `a\`},
	} {
		for sql, want := range values {
			tokens := dialect.List(sql)
			require.Len(t, tokens, 1, sql)
			assert.Equal(t, want, tokens[0].Name(), sql)
		}
	}
}

func TestOnlyBareWordsAreKeywords(t *testing.T) {
	tokens := PostgreSQL.List(`create Table "if" ſet (`)
	assert.True(t, Starts(tokens, "DROP", "CREATE TABLE"))
	assert.False(t, Starts(tokens, "CREATE TABLE IF", "TABLE"))
	assert.False(t, Starts(tokens[:1], "CREATE TABLE"))
	assert.Equal(t, 4, Index(tokens, "IF", "SET", "("))
}

func TestScanningAllocatesNothing(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		for _, sample := range samples {
			for token := range sample.dialect.Tokens(sample.sql) {
				token.Is("A", "B")
			}
		}
	}))
}

func FuzzTokensCoverTheText(f *testing.F) {
	for _, sample := range samples {
		f.Add(uint8(sample.dialect), sample.sql)
	}
	f.Fuzz(func(t *testing.T, dialect uint8, sql string) {
		s, end := Dialect(dialect%3).Scan(sql), 0
		for s.Comments = true; ; {
			token := s.Next()
			require.Empty(t, strings.Trim(sql[end:token.Start], " \t\n\v\f\r\uFEFF"))
			require.Equal(t, sql[token.Start:token.End()], token.Text)
			require.Equal(t, token.Kind == End, token.Text == "")
			inner, start := token.Inner()
			require.Equal(t, sql[start:start+len(inner)], inner)
			require.LessOrEqual(t, len(token.Value()), len(token.Text))
			if end = token.End(); token.Kind == End {
				require.Len(t, sql, end)
				return
			}
		}
	})
}
