package mysql

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// nameLimit is the most characters in a name.
const nameLimit = 64

func quote(name string) string { return sqltext.Quote("`", name) }

func quoteAll(names []string) string { return sqltext.List(names, quote) }

var escapes = strings.NewReplacer(`'`, `''`, `\`, `\\`, "\x00", `\0`)

// quoted writes text as a string, for the sql_mode that a push sets.
func quoted(text string) string { return "'" + escapes.Replace(text) + "'" }

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[text] = true
	}
	return set
}

// SequenceName returns a name that matches no column's sequence, since columns have none.
func (Dialect) SequenceName(_, _ string) string { return "none" }
