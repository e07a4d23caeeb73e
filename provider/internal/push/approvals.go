package push

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

const castSuffix = ":cast"

type approval struct {
	object plan.Object
	cast   bool
}

// approvals are the losses that the user has agreed to.
type approvals struct {
	all   bool
	named map[approval][]string
	// entries are AcceptDataLossFor's, and used are those of them that some change has needed.
	entries []string
	used    map[string]bool
}

func newApprovals(p *plan.Plan, options Options) (*approvals, error) {
	a := &approvals{all: options.AcceptDataLoss, entries: options.AcceptDataLossFor, named: map[approval][]string{}, used: map[string]bool{}}
	if len(a.entries) == 0 {
		return a, nil
	}
	resolve := p.Resolver("acceptDataLossFor")
	for _, entry := range a.entries {
		name, cast := strings.CutSuffix(entry, castSuffix)
		object, found, err := resolve(name)
		if err != nil {
			return nil, err
		}
		if found {
			key := approval{object, cast}
			a.named[key] = append(a.named[key], entry)
		}
	}
	return a, nil
}

// cover reports whether a loss of this kind is approved. Approving a cast does not approve a drop,
// nor the reverse, and a table's name does not stand for its columns.
func (a *approvals) cover(object plan.Object, risk plan.Risk) bool {
	entries := a.named[approval{object, risk == plan.AlteredValues}]
	for _, entry := range entries {
		a.used[entry] = true
	}
	return a.all || len(entries) > 0
}

func (a *approvals) unused() []string {
	var entries []string
	for _, entry := range a.entries {
		if !a.used[entry] {
			entries = append(entries, entry)
		}
	}
	return entries
}
