package process

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func streamed(secret string, writes ...string) (lines []string) {
	s := &stream{mask: strings.NewReplacer(secret, "#").Replace, onLine: func(line string) { lines = append(lines, line) }}
	for _, data := range writes {
		s.write([]byte(data))
	}
	s.endLine()
	return lines
}

func TestLinesAreWholeCleanAndMasked(t *testing.T) {
	assert.Equal(t, []string{"a # b", "#", "caf? é", "no end #"},
		streamed("s3-cret", "a s3", "-c", "ret b\r\n\n\x1b[31ms3-\x1b[0mcret\ncaf\xe9\x00 \xc3", "\xa9\nno end s3-cret"))
	assert.Equal(t, []string{"#"}, streamed("\xff\x01-x ", "\xff\x01-x \n"))
}

func TestNoCutOfALongLineShowsPartOfASecret(t *testing.T) {
	secret := strings.Repeat("Z-", 500)
	for before := 0; before < 2*maxReadBytes; before += 331 {
		for _, filler := range []string{strings.Repeat(".", before), strings.Repeat("\x1b[0m", before/4)} {
			lines := streamed(secret, filler, strings.Repeat(secret, 40), "\nnext")
			require.Len(t, lines, 2)
			require.NotContains(t, lines[0], "Z", before)
			require.LessOrEqual(t, len(lines[0]), maxShownBytes+len("..."))
		}
	}
	assert.Equal(t, []string{strings.Repeat("ab, ", maxShownBytes/4) + "..."}, streamed(secret, strings.Repeat("ab, ", 1<<20)))
}

func TestDescribe(t *testing.T) {
	assert.Equal(t, `knex migrate:latest '' 'a "$b"' "it's"`, Describe([]string{"knex", "migrate:latest", "", `a "$b"`, "it's"}))
}
