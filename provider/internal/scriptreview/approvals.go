package scriptreview

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// approvals finds the loss that each entry of AcceptDataLossFor means. A loss's own name comes first. Otherwise an entry may use
// any name that the table or the column has had in the pending scripts.
func (w *walk) approvals() (program.Approvals, error) {
	approvals := program.Approvals{All: w.options.AcceptDataLoss}
	if len(w.options.AcceptDataLossFor) == 0 {
		return approvals, nil
	}
	meanings := map[string][]string{}
	for _, f := range w.findings {
		for _, spelling := range w.spellings(f) {
			if spelling = w.foldEntry(spelling); !slices.Contains(meanings[spelling], f.name) {
				meanings[spelling] = append(meanings[spelling], f.name)
			}
		}
	}
	for _, entry := range w.options.AcceptDataLossFor {
		approval := program.Approval{Entry: entry}
		switch names := meanings[w.foldEntry(entry)]; {
		case slices.Contains(names, entry):
			approval.Name = entry
		case len(names) == 1:
			approval.Name = names[0]
		case len(names) > 1:
			return approvals, failure.New(failure.Permanent, "", "acceptDataLossFor: %q is ambiguous: it could mean %s",
				entry, strings.Join(names, " or ")).WithHint("Write the one that you mean.")
		}
		approvals.Entries = append(approvals.Entries, approval)
	}
	return approvals, nil
}

func (w *walk) foldEntry(entry string) string {
	if w.foldsTables {
		return strings.ToLower(entry)
	}
	return entry
}

func (w *walk) spellings(f *finding) (all []string) {
	members := []string{""}
	if f.column != nil {
		members = f.column.names
	}
	for _, name := range f.table.names {
		// A name without its namespace means the table at home, if there has been one.
		_, atHome := w.tables[w.key(catalog.Name{Namespace: w.home, Name: name.Name})]
		for _, member := range members {
			for i, spelling := range (plan.Object{Parent: name, Member: member}).Spellings() {
				if i > 0 || !atHome || w.label(name) == name.Name {
					all = append(all, spelling+sqltext.If(f.risk == plan.AlteredValues, program.CastSuffix))
				}
			}
		}
	}
	return all
}
