// Package lower turns a Prisma schema into the catalog that Prisma would make for it.
package lower

import (
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// Problems collects what the schema language allows but a database cannot hold.
type Problems struct {
	lines []string
	count int
}

// maxProblems keeps the report short, since it ends up in logs and in state.
const maxProblems = 50

// Problem adds one.
func (e *Problems) Problem(at psl.Position, format string, args ...any) {
	if e.count++; e.count <= maxProblems {
		e.lines = append(e.lines, fmt.Sprintf("%s:%d:%d: %.500s", at.File, at.Line, at.Column, fmt.Sprintf(format, args...)))
	}
}

// Err is nil if there are none.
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
