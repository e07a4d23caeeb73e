package compile

import (
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// DroppedObject is a hand-made object that goes with a change to Object.
type DroppedObject struct {
	Object plan.Object
	// Change is what happens to Object, and What names the hand-made object.
	Change, What string
}

// Findings are what a dialect has found out about the hand-made objects in a plan's way.
type Findings struct {
	Dropped             []DroppedObject
	Obstacles, Warnings []string
}

// AddObstacle notes a reason why the push cannot run, unless it has been noted.
func (f *Findings) AddObstacle(format string, args ...any) {
	f.Obstacles = appendOnce(f.Obstacles, fmt.Sprintf(format, args...))
}

// AddWarning notes something that may not work afterwards, unless it has been noted.
func (f *Findings) AddWarning(format string, args ...any) {
	f.Warnings = appendOnce(f.Warnings, fmt.Sprintf(format, args...))
}

func appendOnce(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}
