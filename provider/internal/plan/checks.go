package plan

import (
	"cmp"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// diffChecks keeps the checks that were made by hand. The server stores a check with casts to its columns' types, so a declared
// one is added again when one of them is cast.
func (p *Plan) diffChecks(table Pair[catalog.Table]) {
	live := cmp.Or(table.From, &catalog.Table{})
	pairs, left := match(live.Checks, table.To.Checks, func(c *catalog.Check) string { return c.Name }, func(from, to *catalog.Check) bool {
		return from.Declared && from.Expression == to.Expression && !from.ValidationPending && !p.converts(live, to.Columns)
	})
	for _, pair := range pairs {
		switch {
		case pair.From == nil:
			p.add(Step{Kind: AddCheck, Table: table, Check: pair})
		case pair.From.Name != pair.To.Name:
			p.add(Step{Kind: RenameCheck, Table: table, Check: pair, Old: catalog.Name{Name: pair.From.Name}, New: catalog.Name{Name: pair.To.Name}})
		}
	}
	for _, check := range left {
		if check.Declared || check.ValidationPending {
			p.add(Step{Kind: DropCheck, Table: table, Check: Pair[catalog.Check]{From: check}})
		}
	}
}

// keepCheck is the merger's part for checks.
func (m *merger) keepCheck(step Step, wanted *catalog.Table) {
	from, to := step.Check.From, step.Check.To
	name := cmp.Or(to, from).Name
	if wanted == nil || step.Table.From == nil || m.edits(wanted.Name, func(s Step) bool {
		return s.Check.From != nil && s.Check.From.Name == name || s.Check.To != nil && s.Check.To.Name == name
	}) || slices.ContainsFunc(step.Table.From.Checks, func(c *catalog.Check) bool { return c.Name == name && c.ValidationPending }) {
		return
	}
	wanted.Checks = slices.DeleteFunc(wanted.Checks, func(check *catalog.Check) bool { return check.Name == name && !m.adopted[check] })
	if from != nil {
		kept := new(*from)
		m.adopted[kept], wanted.Checks = true, append(wanted.Checks, kept)
	}
}
