package sqlmask

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// clause reads on from a keyword to the passwords that it introduces.
type clause struct {
	sql     string
	scanner sqlscan.Scanner
	// inProse says that a literal also ends with its line, since a message may quote only the start of a statement.
	inProse bool
	// assigns says that an = after the keyword gives a password, and does not compare a column.
	assigns bool
	// ofRole says that the statement makes or changes a role, so that even a bare word is meant as the password.
	ofRole bool
	edits  []edit
}

// longestAccount is the most tokens in user@host. A host without quotes has a token for each part and each dot.
const longestAccount = 16

// passwordOptions can follow the keyword PASSWORD, and are not passwords.
var passwordOptions = strings.Fields("NULL EXPIRE HISTORY REUSE REQUIRE DEFAULT WITH TO FROM ; , . ) : % ?")

func (c *clause) read(keyword sqlscan.Token) {
	if keyword.Is("IDENTIFIED") {
		c.identified()
		return
	}
	if c.assigns && c.take("FOR") {
		for i := 0; i < longestAccount && !c.scanner.Peek().Is("=", ";"); i++ {
			c.scanner.Next()
		}
	}
	switch next := c.scanner.Peek(); {
	case c.take(":") && c.take("="), c.assigns && c.take("=", "TO"), c.ofRole && c.take("="):
		c.value()
		c.replaced()
	case c.take("="):
		// This is a named argument, as in password => 'x'.
		if c.take(">") {
			c.value()
		}
	case c.take("("), next.Kind == sqlscan.String:
		c.value()
	case next.Kind == sqlscan.QuotedName && (c.ofRole || c.inProse),
		c.ofRole && keyword.Is("PASSWORD") && next.Kind != sqlscan.End && !next.Is(passwordOptions...):
		c.mask(c.scanner.Next())
	}
}

// identified reads MySQL's clause, in which MariaDB joins several plugins with OR.
func (c *clause) identified() {
	for more := c.take("WITH", "VIA") || c.scanner.Peek().Is("BY"); more; more = c.take("OR") {
		if !c.scanner.Peek().Is("BY") {
			c.scanner.Next()
		}
		if c.take("BY", "AS", "USING") {
			c.value()
			c.replaced()
		}
	}
}

// replaced reads the current password, which MySQL may ask for beside a new one.
func (c *clause) replaced() {
	if c.take("REPLACE") {
		c.value()
	}
}

func (c *clause) take(words ...string) bool {
	found := c.scanner.Peek().Is(words...)
	if found {
		c.scanner.Next()
	}
	return found
}

func (c *clause) value() {
	called := c.take("PASSWORD", "OLD_PASSWORD") && c.take("(")
	// A character set's name may come before a string.
	if next := c.scanner.Peek(); next.Kind == sqlscan.Word && next.Text[0] == '_' {
		c.scanner.Next()
	}
	next := c.scanner.Peek()
	if next.Kind == sqlscan.String || next.Kind == sqlscan.Number && (c.ofRole || strings.HasPrefix(next.Text, "0x")) ||
		c.ofRole && next.IsName() && !next.Is("RANDOM", "NULL") {
		c.mask(c.scanner.Next())
	}
	if called {
		c.take(")")
	}
}

func (c *clause) mask(literal sqlscan.Token) {
	// A placeholder or a bare opening quote is part of dynamic SQL, which gets the password from elsewhere.
	if inner, _ := literal.Inner(); isPlaceholder(inner) || literal.Unclosed && inner == "" {
		return
	}
	end := literal.End()
	if lineEnd := strings.IndexAny(literal.Text, "\r\n"); lineEnd >= 0 && (c.inProse || literal.Unclosed) {
		end = literal.Start + lineEnd
	} else {
		end = pastStrayQuote(c.sql, end)
	}
	c.edits, c.scanner.Offset = append(c.edits, masked(literal.Start, end)), end
}

// pastStrayQuote takes the end of a literal. If more follows with no blank between, a quote in the password was not
// escaped, and the password goes on to the quote that does end it.
func pastStrayQuote(sql string, end int) int {
	ends := func(at int) bool { return at == len(sql) || strings.IndexByte(" \t\r\n;,)", sql[at]) >= 0 }
	if ends(end) || strings.HasPrefix(sql[end:], "--") || strings.HasPrefix(sql[end:], "*/") || strings.HasPrefix(sql[end:], "::") {
		return end
	}
	closer := sql[end-1]
	for at := end; at < len(sql) && sql[at] != '\n' && sql[at] != '\r'; at++ {
		if (closer == '\'' || closer == '"') && sql[at] == closer && ends(at+1) {
			return at + 1
		}
	}
	for !ends(end) {
		end++
	}
	return end
}
