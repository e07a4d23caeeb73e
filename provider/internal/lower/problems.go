package lower

import (
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// Problems collects what the schema language allows but a database cannot hold.
type Problems struct {
	lines []string
	count int
}

// maxProblems keeps the report short, since it ends up in logs and in state.
const maxProblems = 50

// Problem notes a problem at a place in the schema.
func (e *Problems) Problem(at psl.Position, format string, args ...any) {
	if e.count++; e.count <= maxProblems {
		e.lines = append(e.lines, fmt.Sprintf("%s:%d:%d: %.500s", at.File, at.Line, at.Column, fmt.Sprintf(format, args...)))
	}
}

// CheckText notes a NUL character in a name or a string, since SQL cannot carry one. It returns the text.
func (e *Problems) CheckText(at psl.Position, text string) string {
	if strings.ContainsRune(text, 0) {
		e.Problem(at, "%q holds a NUL character", text)
	}
	return text
}

// CheckExpression notes SQL from the schema that would not stay within its place in a statement, and could so add a change that
// no guard has counted. It returns the SQL without the spaces around it.
func (e *Problems) CheckExpression(at psl.Position, dialect sqlscan.Dialect, sql string) string {
	if !dialect.IsOneExpression(sql) {
		e.Problem(at, "%q is not a single SQL expression or type: check its quotes and brackets, and leave out comments and semicolons",
			sql)
	}
	return strings.TrimSpace(sql)
}

// Err reports all the problems, and is nil if there are none.
func (e *Problems) Err(database string) error {
	if len(e.lines) == 0 {
		return nil
	}
	report := strings.Join(e.lines, "\n  ")
	if more := e.count - len(e.lines); more > 0 {
		report += fmt.Sprintf("\n  and %d more", more)
	}
	return failure.New(failure.Permanent, "P1012", "%s cannot hold this schema\n  %s", database, report)
}
