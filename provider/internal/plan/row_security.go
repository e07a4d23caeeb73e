package plan

import (
	"cmp"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// rowSecurityMember stands for a table's row-level security in an approval, as in "User.rowLevelSecurity".
const rowSecurityMember = "rowLevelSecurity"

// diffRowSecurity makes a policy again rather than alter it, since that reads no rows. A policy blocks any change to the type of
// a column that it names.
func (p *Plan) diffRowSecurity(table Pair[catalog.Table]) {
	live := cmp.Or(table.From, &catalog.Table{})
	retyped := slices.ContainsFunc(live.Columns, func(c *catalog.Column) bool { return p.conversions[c] != Unchanged })
	pairs, left := match(live.Policies, table.To.Policies, func(policy *catalog.Policy) string { return policy.Name }, samePolicy)
	var created []*catalog.Policy
	for _, pair := range pairs {
		if pair.From == nil {
			created = append(created, pair.To)
		} else if pair.From.Name == pair.To.Name && !retyped {
			continue
		} else {
			p.add(Step{Kind: DropPolicy, Table: table, Policy: pair})
		}
		p.add(Step{Kind: CreatePolicy, Table: table, Policy: Pair[catalog.Policy]{To: pair.To}})
	}
	for _, from := range left {
		drop := Step{Kind: DropPolicy, Table: table, Policy: Pair[catalog.Policy]{From: from}}
		if i := slices.IndexFunc(created, func(to *catalog.Policy) bool { return replacesPolicy(from, to) }); i >= 0 {
			drop.Policy.To = created[i]
		}
		p.addUnlessKept(drop)
	}
	if live.RowSecurity != table.To.RowSecurity {
		p.addUnlessKept(Step{Kind: SetRowSecurity, Table: table})
	}
}

func samePolicy(from, to *catalog.Policy) bool {
	return from.Command == to.Command && from.Restrictive == to.Restrictive && slices.Equal(from.Roles, to.Roles) &&
		from.Using == to.Using && from.WithCheck == to.WithCheck
}

func replacesPolicy(from, to *catalog.Policy) bool {
	return from.Name == to.Name || cmp.Or(from.Prefix, from.Name) == cmp.Or(to.Prefix, to.Name)
}

func (p *Plan) addUnlessKept(step Step) {
	if object, what := step.RemovedProtection(); what != "" && p.options.KeepRemoved {
		p.Kept = append(p.Kept, what+" of "+p.Wanted.Label(object.Parent))
	} else {
		p.add(step)
	}
}

// RemovedProtection names the policy that a step drops for good, or the row-level security that it turns off.
// For any other step, what is empty.
func (s Step) RemovedProtection() (object Object, what string) {
	switch {
	case s.Kind == DropPolicy && s.Policy.To == nil:
		return Object{s.Table.From.Name, s.Policy.From.Name}, "policy " + s.Policy.From.Name
	case s.Kind == SetRowSecurity && !s.Table.To.RowSecurity:
		return Object{s.Table.From.Name, rowSecurityMember}, "row-level security"
	}
	return Object{}, ""
}

// keepRowSecurity is the merger's part for policies and row-level security.
func (m *merger) keepRowSecurity(step Step, wanted *catalog.Table) {
	if object, what := step.RemovedProtection(); wanted == nil || step.Table.From == nil || what != "" && m.approved(object) {
		return
	}
	if step.Kind == SetRowSecurity {
		if !m.edits(wanted.Name, func(s Step) bool { return s.Kind == SetRowSecurity }) {
			wanted.RowSecurity = step.Table.From.RowSecurity
		}
		return
	}
	name := cmp.Or(step.Policy.To, step.Policy.From).Name
	if m.edits(wanted.Name, func(s Step) bool {
		return s.Policy.From != nil && s.Policy.From.Name == name || s.Policy.To != nil && s.Policy.To.Name == name
	}) {
		return
	}
	wanted.Policies = slices.DeleteFunc(wanted.Policies, func(p *catalog.Policy) bool { return p.Name == name && !m.adopted[p] })
	if step.Kind == DropPolicy {
		kept := new(*step.Policy.From)
		m.adopted[kept], wanted.Policies = true, append(wanted.Policies, kept)
	}
}
