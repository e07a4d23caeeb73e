package migrate

import (
	"regexp"
	"strings"
)

// A literal also ends with its line, since a message may quote only the start of a statement.
const (
	plainLiteral   = `'(?:[^'\n]|'')*'?`
	escapedLiteral = `'(?:[^'\\\n]|\\.|'')*'?`
	// nestedLiteral is one inside another, as in EXECUTE. An empty one is not its start if a lone quote comes next.
	nestedLiteral  = `''[^'\n]+(?:''|(?m:$))`
	postgresString = nestedLiteral + `|E` + escapedLiteral + `|(?:U&)?` + plainLiteral + `|\$\w*\$.*?(?:\$\w*\$|$)`
	mysqlString    = nestedLiteral + `|` + escapedLiteral + `|"(?:[^"\\\n]|\\.|"")*"?`
)

// credentialClauses find the passwords that a script gives to roles, servers and subscriptions.
// The first group of each is the part to keep.
var credentialClauses = []*regexp.Regexp{
	regexp.MustCompile(`(?im)(\bPASSWORD\s+)(?:` + postgresString + `)`),
	regexp.MustCompile(`(?i)(\bIDENTIFIED\s+(?:(?:WITH|VIA)\s+\S+\s+)?(?:BY|AS|USING)\s*)(?:` + mysqlString + `)`),
	regexp.MustCompile(`(?i)(\bSET\s+PASSWORD(?:\s+FOR\s+\S+)?\s*=\s*|\bPASSWORD\s*\(\s*)(?:` + mysqlString + `)`),
	regexp.MustCompile(`((?:'|\b(?:host|port|dbname|user|sslmode)=[^\s',]+ +)password=)(?:` + nestedLiteral + `|[^\s']+)`),
	// One that we were never given, as in a line quoted from a schema.
	regexp.MustCompile(`(://[^\s:/@]*:)\S+(@)`),
}

// maskCredentials passes over the statements that no clause can match, since the patterns read only
// a few MB a second and a script may hold hundreds.
func maskCredentials(text string) string {
	var masked strings.Builder
	for part := range strings.SplitAfterSeq(text, ";\n") {
		if lower := strings.ToLower(part); strings.Contains(lower, "password") || strings.Contains(lower, "identified") || strings.Contains(lower, "://") {
			for _, clause := range credentialClauses {
				part = clause.ReplaceAllString(part, "${1}"+mask+"${2}")
			}
		}
		masked.WriteString(part)
	}
	return masked.String()
}
