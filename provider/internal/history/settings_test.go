package history

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASettingIsKeptWhileALaterOneMayNeedIt(t *testing.T) {
	// A word is a setting's name and a digit for its value. r is the role, and ? is a computed value.
	for made, want := range map[string]string{
		"a1 b1 a2":          "b1 a2",
		"r1 a1 r0 r2 r0":    "r1 a1 r0",
		"r1 a1 r0 r2 a2 r0": "r2 a2 r0",
		"a1 ?1 a2 a3":       "a1 ?1 a3",
	} {
		var settings []Statement
		for word := range strings.FieldsSeq(made) {
			settings = withSettings(settings, Statement{SQL: word, Setting: strings.Trim(word[:1], "?"), SetsRole: word[0] == 'r'})
		}
		var kept []string
		for _, setting := range settings {
			kept = append(kept, setting.SQL)
		}
		assert.Equal(t, want, strings.Join(kept, " "))
	}
}
