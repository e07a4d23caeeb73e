package postgres

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// constants returns the value of a constant, or the elements of a constant array, without casts, collations and parentheses.
func constants(sql string, array bool) (values []string, ok bool) {
	tokens := sqlscan.PostgreSQL.List(sql)
	listed, sign, inType, depth, typeDepth := false, "", false, 0, 0
	for _, token := range tokens {
		switch {
		case token.Is("(", "["):
			depth++
		case token.Is(")", "]"):
			depth--
			inType = inType && depth >= typeDepth
		case inType && (depth > typeDepth || token.IsName() || token.Is(".", ":")):
		case token.Is(":", "COLLATE"):
			inType, typeDepth = true, depth
		case token.Is(",") && listed:
			inType = false
		case token.Is("ARRAY") && array && !listed:
			listed = true
		case token.Is("-") && len(values) == 0 || token.Is("-") && listed:
			sign = "-"
		case token.Kind == sqlscan.String, token.Kind == sqlscan.Number, token.Is("TRUE", "FALSE"):
			values, sign = append(values, sign+token.Value()), ""
		default:
			return nil, false
		}
	}
	if listed {
		return values, true
	}
	if len(values) == 1 && array {
		return arrayElements(values[0])
	}
	return values, len(values) == 1
}

// arrayElements reads an array of one dimension as the server prints it. Like a pull, it takes NULL for a word.
func arrayElements(text string) (elements []string, ok bool) {
	inner, ok := strings.CutPrefix(strings.TrimSuffix(text, "}"), "{")
	if !ok || strings.ContainsAny(inner, `{\`) {
		return nil, false
	}
	quoted := false
	for element := range strings.FieldsFuncSeq(inner, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ',' && !quoted
	}) {
		elements = append(elements, strings.Trim(element, `"`))
	}
	return elements, true
}
