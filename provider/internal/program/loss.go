package program

import (
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// Loss is something stored that a push or a script discards.
type Loss struct {
	// Name is the entry of acceptDataLossFor that approves it.
	Name   string `json:"name"`
	Change string `json:"change"`
	// Rows is the number of rows or values lost, and Objects are the hand-made objects.
	Rows    int64    `json:"rows"`
	Objects []string `json:"objects,omitempty"`
	// Uncounted says that the role may not see the rows, so there may be any number.
	Uncounted bool `json:"uncounted,omitempty"`
	Approved  bool `json:"approved"`
	// Extent says how much is lost, in words.
	Extent string `json:"extent,omitempty"`

	risk   plan.Risk
	rename *Rename
}

func (l Loss) certain() bool { return l.Rows > 0 || len(l.Objects) > 0 }

func (l Loss) isNone() bool { return !l.certain() && !l.Uncounted }

func (l Loss) extent() string {
	var parts []string
	switch {
	case l.Uncounted:
		parts = append(parts, "not counted")
	case l.Rows == 0:
	case l.risk == plan.DroppedRows:
		parts = append(parts, Counted(l.Rows, "row"))
	case l.risk == plan.AlteredValues:
		parts = append(parts, Counted(l.Rows, "value")+" would change")
	default:
		parts = append(parts, Counted(l.Rows, "value"))
	}
	return strings.Join(append(parts, l.Objects...), ", ")
}

// Warning is the line for a loss that does not stop the run.
func (l Loss) Warning() string {
	kind := "data loss"
	if l.Approved {
		kind = "approved data loss"
	}
	return fmt.Sprintf("%s: %s (%s)", kind, l.Change, l.Extent)
}
