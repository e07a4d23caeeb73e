package routine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// Strings lists the values of the text's string literals.
func Strings(dialect sqlscan.Dialect, text string) (values []string) {
	for token := range dialect.Tokens(text) {
		if token.Kind == sqlscan.String {
			values = append(values, token.Value())
		}
	}
	return values
}

// Names reports whether the text has the identifier, in any case.
func Names(dialect sqlscan.Dialect, text, name string) bool {
	for token := range dialect.Tokens(text) {
		if token.IsName() && strings.EqualFold(token.Name(), name) {
			return true
		}
	}
	return false
}

// MissesRename reports whether one of an object's strings matches an enum value's old name, and none matches its new one. An
// object that has both names is ready for the rename.
func MissesRename(literals []string, old, name string) bool {
	matches := func(value string, same func(a, b string) bool) bool {
		return slices.ContainsFunc(literals, func(literal string) bool { return matchesValue(literal, value, same) })
	}
	if strings.EqualFold(old, name) {
		exact := func(a, b string) bool { return a == b }
		return matches(old, exact) && !matches(name, exact)
	}
	return matches(old, strings.EqualFold) && !matches(name, strings.EqualFold)
}

// matchesValue takes a literal as the value itself, as a list for FIND_IN_SET or REGEXP, and as a pattern for LIKE.
func matchesValue(literal, value string, same func(a, b string) bool) bool {
	items := strings.FieldsFunc(literal, func(r rune) bool { return strings.ContainsRune(",|^$()", r) })
	if same(literal, value) || slices.ContainsFunc(items, func(item string) bool { return same(item, value) }) {
		return true
	}
	if !strings.Contains(literal, "%") || strings.Trim(literal, "%") == "" {
		return false
	}
	pattern := strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(literal))
	matched, _ := regexp.MatchString("(?is)^"+pattern+"$", value) // Only a literal that is not UTF-8 gives an error.
	return matched
}
