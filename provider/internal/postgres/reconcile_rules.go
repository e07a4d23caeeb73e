package postgres

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// ReconcileWithRules is Reconcile for a catalog from InspectWithRules. A live index, check or policy that means the same as a
// wanted one takes its spelling, so that the plan at most renames it.
// Where the server cannot compare the two, an unedited object is trusted.
func (d Dialect) ReconcileWithRules(ctx context.Context, db session.Session, p *plan.Plan) error {
	var comparisons []comparison
	for _, table := range p.SharedTables() {
		m := &ruleMatcher{Dialect: d, table: table, newNames: map[string]string{}}
		for _, column := range table.From.Columns {
			if column.OldName != column.Name {
				m.newNames[column.OldName] = quote(column.Name)
			}
		}
		m.indexes()
		m.checks()
		m.policies()
		comparisons = append(comparisons, m.comparisons...)
	}
	if err := compareOnServer(ctx, db, comparisons); err != nil {
		return err
	}
	return d.Reconcile(ctx, db, p)
}

// ruleMatcher pairs the objects of one table.
type ruleMatcher struct {
	Dialect
	table plan.Pair[catalog.Table]
	// newNames has the renamed columns by their old names.
	newNames    map[string]string
	comparisons []comparison
}

// definition is an index, a check or a policy, with the two pieces of SQL that it may have.
type definition struct {
	name string
	catalog.Naming
	sql [2]string
}

// pair calls adopt once at most for each object: at once, or when the server has found the SQL of the two to mean the same.
func pair[T any](m *ruleMatcher, live, wanted []*T, define func(*T) definition, fits func(from, to *T) bool, adopt func(from, to *T)) {
	names, taken := map[string]int{}, map[*T]bool{}
	for _, object := range slices.Concat(live, wanted) {
		names[define(object).name]++
	}
	for _, to := range wanted {
		for _, from := range live {
			a, b := define(from), define(to)
			// An object whose name is on both sides is compared with its namesake alone.
			if a.name != b.name && names[a.name]+names[b.name] > 2 || !fits(from, to) {
				continue
			}
			m.compare(a, b, func() {
				if !taken[from] && !taken[to] {
					taken[from], taken[to] = true, true
					adopt(from, to)
				}
			})
		}
	}
}

func (m *ruleMatcher) compare(live, wanted definition, same func()) {
	trusted := live.Unedited && live.name == wanted.name
	switch {
	case live.Hash != "" && live.Hash == wanted.Hash:
		same()
	case live.Hash != "" && wanted.Hash != "" && len(m.newNames) == 0:
		// The hashes say that the two differ, perhaps in a way that the server's text leaves out.
	case live.sql == wanted.sql, trusted && sqlscan.Mentions(strings.Join(wanted.sql[:], " "), "SELECT"):
		// EXPLAIN numbers its subqueries, and so never prints two alike.
		same()
	case (live.sql[0] == "") == (wanted.sql[0] == "") && (live.sql[1] == "") == (wanted.sql[1] == ""):
		row := func(sql [2]string) string { return "ROW(" + cmp.Or(sql[0], "0") + ", " + cmp.Or(sql[1], "0") + ")" }
		m.comparisons = append(m.comparisons, comparison{
			live: m.afterRenames(row(live.sql)), wanted: row(wanted.sql), from: m.fromStandIn(m.table.From), same: same, orRejected: trusted,
		})
	}
}

func (m *ruleMatcher) afterRenames(sql string) string {
	return sqlscan.PostgreSQL.Replace(sql, func(token sqlscan.Token) string {
		return cmp.Or(sqltext.If(token.IsName(), m.newNames[token.Name()]), token.Text)
	})
}

// indexes lets a wanted index that lists plain columns stand for a live one with an order, an operator class or INCLUDE, since
// a schema that was read from a database leaves those out.
func (m *ruleMatcher) indexes() {
	plain := func(index *catalog.Index) bool {
		return !slices.ContainsFunc(index.Keys, func(key catalog.Key) bool { return key.Descending || key.Class != "" && !key.DefaultClass })
	}
	define := func(index *catalog.Index) definition {
		return definition{index.Name, index.Naming, [2]string{cmp.Or(index.Expression, quoteAll(index.Columns())), index.Where}}
	}
	fits := func(from, to *catalog.Index) bool {
		if from.Primary || to.Primary || from.Invalid || from.Exclusion || from.Constraint != to.Constraint ||
			from.Unique != to.Unique || from.Method != to.Method || from.Options != to.Options {
			return false
		}
		if to.Expression != "" {
			return from.Expression != "" || from.Name == to.Name
		}
		return slices.EqualFunc(from.Keys, to.Keys, func(a, b catalog.Key) bool {
			return a.Column == b.Column && (plain(to) || a.Descending == b.Descending)
		})
	}
	// Where several would do, the one that is just as the schema has it comes first.
	live := slices.Clone(m.table.From.Indexes)
	slices.SortStableFunc(live, func(a, b *catalog.Index) int {
		return strings.Compare(sqltext.If(a.HandMade || !plain(a), "last"), sqltext.If(b.HandMade || !plain(b), "last"))
	})
	for _, from := range live {
		i := slices.IndexFunc(m.table.To.Indexes, func(to *catalog.Index) bool { return to.Name == from.Name })
		if i >= 0 && len(from.Included) > 0 && slices.Equal(append(from.Columns(), from.Included...), m.table.To.Indexes[i].Columns()) {
			from.Keys, from.Included = slices.Clone(m.table.To.Indexes[i].Keys), nil
		}
	}
	pair(m, live, m.table.To.Indexes, define, fits, func(from, to *catalog.Index) {
		from.Expression, from.Where, from.HandMade = to.Expression, to.Where, false
		if to.Expression != "" {
			from.Keys = expressionKeys()
		} else if plain(to) && (from.Hash == "" || from.Name == to.Name) {
			from.Keys = slices.Clone(to.Keys)
		}
	})
}

func (m *ruleMatcher) checks() {
	pair(m, m.table.From.Checks, m.table.To.Checks,
		func(check *catalog.Check) definition {
			return definition{check.Name, check.Naming, [2]string{check.Expression}}
		},
		func(_, _ *catalog.Check) bool { return true },
		func(from, to *catalog.Check) { from.Expression, from.Declared = to.Expression, true })
}

func (m *ruleMatcher) policies() {
	pair(m, m.table.From.Policies, m.table.To.Policies,
		func(p *catalog.Policy) definition {
			return definition{p.Name, p.Naming, [2]string{p.Using, p.WithCheck}}
		},
		func(from, to *catalog.Policy) bool {
			return from.Command == to.Command && slices.Equal(from.Roles, to.Roles)
		},
		func(from, to *catalog.Policy) { from.Using, from.WithCheck = to.Using, to.WithCheck })
}
