package update

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// prohibition is why a plan may not run and sign the database, whatever the user has approved.
func prohibition(p *plan.Plan) error {
	found := recordOf(p)
	policies, err := found.markers.Policies()
	if err != nil {
		return err
	}
	return cmp.Or(checkPolicies(p, policies), checkSpaces(found), checkExternal(p, found))
}

func checkPolicies(p *plan.Plan, policies marker.Policies) error {
	if !policies.Allows(marker.Reconcile) {
		return failure.New(failure.Forbidden, "MIGRATION.CHANGE_POLICY_FORBIDS",
			"the database's marker says that only migrations may change it, so nothing was changed").
			WithHint("Write one with `prisma migration plan`, and give its folder as %s.", input.MigrationsPath)
	}
	var forbidden []string
	for _, hazard := range p.Hazards() {
		// As in Prisma, the kind of change counts, and not whether there are rows to lose.
		if hazard.Risk.Loses() && policies.ForbidsDataLoss() {
			forbidden = append(forbidden, p.Describe(hazard)+" (data-loss-forbidden)")
		}
	}
	for _, step := range p.Steps {
		if object, what := step.RemovedProtection(); what != "" && policies.ForbidsAccessWidening() {
			forbidden = append(forbidden, "remove "+what+" from "+p.Label(plan.Object{Parent: object.Parent})+" (access-widening-forbidden)")
		}
	}
	if len(forbidden) == 0 {
		return nil
	}
	return failure.New(failure.Forbidden, "MIGRATION.DATA_PROTECTION_FORBIDS",
		"the database's marker forbids these changes, so nothing was changed%s", program.Bulleted(forbidden)).
		WithHint("No approval gets past that. Use %s or %s, or ask the database's owner to change its policy.",
			input.Renames, input.KeepRemoved.Is(true))
}

// checkSpaces keeps a push from dropping the tables of an extension pack that the contract does not name.
func checkSpaces(found record) error {
	for _, space := range slices.Sorted(maps.Keys(found.markers)) {
		if space != marker.AppSpace {
			return failure.New(failure.Permanent, "MIGRATION.CONTRACT_SPACE_VIOLATION",
				"the database has a marker for the extension pack %q, which the contract does not name, so nothing was changed", space).
				WithHint("If the pack is no longer used, delete its row from prisma_contract.marker.")
		}
	}
	return nil
}

// checkExternal keeps a push from signing a database that lacks what the contract needs, and does not let a push make.
func checkExternal(p *plan.Plan, found record) error {
	var missing []string
	for _, role := range found.missingRoles {
		missing = append(missing, "role "+role)
	}
	for _, table := range p.Wanted.Tables {
		live := p.Table(table.Name).From
		if live == nil && table.Control == catalog.External && p.Live.OtherRelations[table.Name] == "" {
			missing = append(missing, "table "+p.Label(plan.Object{Parent: table.Name}))
		}
		for _, column := range table.Columns {
			if live != nil && (table.Control == catalog.External || table.Control == catalog.CreateOnly) && live.Column(column.Name) == nil {
				missing = append(missing, "column "+p.Label(plan.Object{Parent: table.Name, Member: column.Name}))
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	refusal := failure.New(failure.Permanent, "", "the database lacks what the contract leaves to others, so nothing was changed%s",
		program.Bulleted(missing)).WithHint("Create it first. A push creates no role, and changes a table only under @@control(managed).")
	refusal.Premature = true
	return refusal
}
