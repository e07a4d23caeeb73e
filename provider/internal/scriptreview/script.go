package scriptreview

import (
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// Script is a pending migration, with those of its statements that Matter.
type Script struct {
	Name       string
	Statements []Statement
}

// Statement is one statement of a script.
type Statement struct {
	SQL string
	// Index is its place among all the statements of its script. Those with the same Transaction commit together.
	Index, Line, Transaction int
	// Committed marks a statement that an earlier run has committed. Only what it set still counts.
	Committed bool
	// ForScript marks a setting that does not hold for later scripts.
	ForScript bool
}

// Matters reports whether a review needs a statement. It reads only the first words, and so passes quickly over the bulk of a dump.
func Matters(syntax sqlscan.Dialect, sql string) bool {
	scanner := syntax.Scan(sql)
	previous := scanner.Next()
	if !previous.Is("INSERT", "REPLACE") {
		return previous.Kind != sqlscan.End && !previous.Is("COPY", "COMMENT", "GRANT", "REVOKE")
	}
	for depth, token := 0, scanner.Next(); token.Kind != sqlscan.End; previous, token = token, scanner.Next() {
		switch {
		case token.Text == "(":
			depth++
		case token.Text == ")":
			depth--
		case token.Kind != sqlscan.Word:
		case token.Is("SELECT", "TABLE", "WITH"):
			return true
		case depth == 0 && token.Is("VALUES", "VALUE", "SET") && !previous.Is("INTO", ".", "SYSTEM", "USER"):
			return false
		}
	}
	return false
}

// place is where a statement stands.
type place struct {
	script      string
	index, line int
}

func (p place) String() string { return fmt.Sprintf("%s, line %d", p.script, p.line) }
