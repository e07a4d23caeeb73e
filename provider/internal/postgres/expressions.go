package postgres

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/routine"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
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

// withoutCast returns the one token of a stored expression such as 'a'::text, or an empty token if it has more than that and a cast.
func withoutCast(sql string) sqlscan.Token {
	scanner := sqlscan.PostgreSQL.Scan(sql)
	token := scanner.Next()
	rest := sql[token.End():]
	if cast, isCast := strings.CutPrefix(rest, "::"); rest != "" && (!isCast || strings.ContainsAny(cast, "':")) {
		return sqlscan.Token{}
	}
	return token
}

// storedLiteral returns a stored default without its cast if it is a literal, and otherwise nothing.
func storedLiteral(sql string) string {
	token := withoutCast(sql)
	return sqltext.If(token.Kind == sqlscan.String && token.Text[0] == '\'' ||
		token.Kind == sqlscan.Number || token.Is("TRUE", "FALSE"), token.Text)
}

// isNextval reports whether a stored default is nothing but a call of nextval for a named sequence.
func isNextval(sql string) bool {
	if !strings.HasPrefix(sql, "nextval(") {
		return false
	}
	argument := slices.DeleteFunc(sqlscan.PostgreSQL.List(sql)[1:], func(t sqlscan.Token) bool {
		return t.Is("(", ")", ":", "TEXT", "REGCLASS")
	})
	return len(argument) == 1 && argument[0].Kind == sqlscan.String
}

// className is an operator class without its namespace, quotes and parameters.
func className(sql string) (name string) {
	for token := range sqlscan.PostgreSQL.Tokens(sql) {
		if token.Is("(") {
			break
		}
		name = token.Name()
	}
	return name
}

// inPredicate reports whether an index's predicate or expression names the column.
func inPredicate(index *catalog.Index, column *catalog.Column) bool {
	return routine.Names(sqlscan.PostgreSQL, index.Where+" "+index.Expression, column.Name)
}
