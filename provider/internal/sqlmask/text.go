package sqlmask

import (
	"iter"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// window is how far from its keyword a password is looked for, in text that is not SQL.
const window = 4096

// Text masks the SQL and the connection strings that a message quotes.
func Text(text string) string { return apply(text, inText(text, 0)) }

// inText reads on from each keyword, since an apostrophe in prose would mislead a scanner that started earlier.
// The edits are moved by offset, which is where the text stands in a longer one.
func inText(text string, offset int) []edit {
	edits := inConnectionStrings(text)
	for _, keyword := range []string{"password", "identified"} {
		for at := range occurrences(text, keyword, sqlscan.IndexFold) {
			end := at + len(keyword)
			// A quote right after the keyword closes a name or a string.
			closed := end < len(text) && strings.IndexByte("'\"`", text[end]) >= 0
			if closed || wordAt(text, end) || wordAt(text, at-1) && text[at-1] != '_' {
				continue
			}
			c := clause{sql: text[at:min(at+window, len(text))], inProse: true}
			before := strings.ToUpper(text[max(at-len("MASTER_"), 0):at])
			c.assigns = strings.HasSuffix(before, "SET ") || before == "MASTER_" || before == "SOURCE_"
			syntax := sqlscan.PostgreSQL
			if keyword == "identified" || c.assigns {
				syntax = sqlscan.MySQL
			}
			c.scanner = syntax.Scan(c.sql)
			c.read(c.scanner.Next())
			edits = append(edits, shifted(c.edits, at)...)
		}
	}
	return shifted(edits, offset)
}

// occurrences yields each offset at which index finds the part.
func occurrences(text, part string, index func(text, part string) int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from++ {
			at := index(text[from:], part)
			if from += at; at < 0 || !yield(from) {
				return
			}
		}
	}
}

// mayHoldPassword is a quick test, so that most text need not be scanned.
func mayHoldPassword(text string) bool {
	return strings.Contains(text, "://") ||
		sqlscan.Mentions(text, "password") || sqlscan.Mentions(text, "identified") || sqlscan.Mentions(text, "pwd")
}
