package formats

import (
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// checkPolicies refuses what the database's owner has forbidden. No approval overrides that.
func (l *prisma8Ledger) checkPolicies(pending []history.Pending) error {
	policies, err := l.markers.Policies()
	if err != nil {
		return err
	}
	if ref := l.spaces[len(l.spaces)-1].Target; ref != nil {
		// The reader has parsed them.
		declared, _ := marker.ParsePolicies(ref.Policies)
		if differences := declared.Differences(policies); len(differences) > 0 {
			return failure.New(failure.Forbidden, "MIGRATION.POLICY_MISMATCH",
				"the ref declares other policies than the database has, so nothing was changed%s", program.Bulleted(differences)).
				WithHint("Correct the ref, or have the database's owner run:   prisma db migrate --to REF --permit-policy-change")
		}
	}
	if !policies.Allows(marker.Migrate) {
		return failure.New(failure.Forbidden, "MIGRATION.CHANGE_POLICY_FORBIDS",
			"the database's policy does not let migrations change it, so nothing was changed").
			WithHint("Push the contract with %s alone, or have the database's owner change the policy.", input.SchemaPath)
	}
	var forbidden []string
	for _, next := range pending {
		forbid := func(applies bool, labels []string, level string) {
			for _, label := range labels {
				if applies {
					forbidden = append(forbidden, fmt.Sprintf("%s: %s (%s)", next.Name, label, level))
				}
			}
		}
		forbid(policies.ForbidsDataLoss(), l.edges[next.Name].Losses, policies.DataProtection.DataLoss)
		forbid(policies.ForbidsAccessWidening(), l.edges[next.Name].AccessChanges, policies.DataProtection.AccessWidening)
	}
	if len(forbidden) == 0 {
		return nil
	}
	return failure.New(failure.Forbidden, "MIGRATION.DATA_PROTECTION_FORBIDS",
		"the database's policy forbids these operations, so nothing was changed%s", program.Bulleted(forbidden)).
		WithHint("Only the database's owner can change the policy. Otherwise, plan a migration without them.")
}
