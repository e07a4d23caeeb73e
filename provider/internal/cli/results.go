package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

// A statement may be a script of hundreds of megabytes, so results are written in pieces and never built whole.
// A bufio.Writer keeps its first error for Flush.

// pieceSize is how much of a statement is escaped at a time.
const pieceSize = 32 << 10

func writeSQL(to io.Writer, statements []string) error {
	out := bufio.NewWriter(to)
	for _, statement := range statements {
		_, _ = out.WriteString(statement)
		_, _ = out.WriteString(";\n")
	}
	return out.Flush()
}

// writeJSON gives the same text as an encoder that is handed the whole summary.
func writeJSON(to io.Writer, summary migrate.Summary) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	statements := summary.Statements
	summary.Statements = []string{}
	_ = encoder.Encode(summary) // Plain values, going to memory.
	// The statements are the summary's first list.
	before, after, _ := bytes.Cut(bytes.Clone(encoded.Bytes()), []byte("[]"))

	out := bufio.NewWriter(to)
	_, _ = out.Write(before)
	opening, closing := "[\n    \"", "[]"
	for _, statement := range statements {
		_, _ = out.WriteString(opening)
		for statement != "" {
			size := min(pieceSize, len(statement))
			for size < len(statement) && !utf8.RuneStart(statement[size]) {
				size++
			}
			encoded.Reset()
			_ = encoder.Encode(statement[:size])
			_, _ = out.Write(encoded.Bytes()[len(`"`) : encoded.Len()-len("\"\n")])
			statement = statement[size:]
		}
		opening, closing = "\",\n    \"", "\"\n  ]"
	}
	_, _ = out.WriteString(closing)
	_, _ = out.Write(after)
	return out.Flush()
}
