package dataapi

import (
	"regexp"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
)

var (
	parameter = regexp.MustCompile(`(?:^|[^:]):\w`)
	// lexeme matches what must be read whole, or else one character.
	lexeme = regexp.MustCompile(`^(?s)(?:[eE]'(?:[^'\\]|\\.|'')*'|(?:[uU]&)?(?:'(?:[^']|'')*'|"(?:[^"]|"")*")|\$(?:[\pL_][\pL\d_]*)?\$|[\pL_][\pL\d_$]*|--[^\n]*|/\*.*?\*/|::|.)`)

	hexColons     = strings.NewReplacer(`\\`, `\\`, `\:`, `\x3A`, `:`, `\x3A`)
	unicodeColons = strings.NewReplacer(`:`, `\003A`)
)

// shield writes colons in strings and names as escapes, since nothing documents which kinds of
// quotes the Data API understands. The server reads the same statement.
func (postgreSQL) shield(sql string) string {
	if !parameter.MatchString(sql) {
		return sql
	}
	var shielded strings.Builder
	for sql != "" {
		next := lexeme.FindString(sql)
		sql = sql[len(next):]
		if len(next) > 1 && next[0] == '$' {
			if body, rest, closed := strings.Cut(sql, next); closed {
				next, sql = postgres.Literal(body), rest
				shielded.WriteByte(' ')
			}
		}
		shielded.WriteString(withoutParameter(next))
	}
	return shielded.String()
}

func withoutParameter(text string) string {
	switch {
	case text == ":":
		return ": "
	case !parameter.MatchString(text):
		return text
	case text[0] == '\'':
		return " E" + hexColons.Replace(strings.ReplaceAll(text, `\`, `\\`))
	case text[0] == '"':
		return " U&" + unicodeColons.Replace(strings.ReplaceAll(text, `\`, `\\`))
	case text[0] == 'e', text[0] == 'E':
		return hexColons.Replace(text)
	case text[0] == 'u', text[0] == 'U':
		return unicodeColons.Replace(text)
	default: // A comment.
		return strings.ReplaceAll(text, ":", ": ")
	}
}
