package push

import (
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// Excesses collects what the schema language allows but a database cannot hold.
type Excesses struct{ lines []string }

// Problem adds one.
func (e *Excesses) Problem(at psl.Position, format string, args ...any) {
	e.lines = append(e.lines, fmt.Sprintf("%s:%d:%d: ", at.File, at.Line, at.Column)+fmt.Sprintf(format, args...))
}

// Err is nil if there are none.
func (e *Excesses) Err(database string) error {
	if len(e.lines) == 0 {
		return nil
	}
	return failure.New(failure.Permanent, "P1012", "%s cannot hold this schema\n  %s", database, strings.Join(e.lines, "\n  "))
}
