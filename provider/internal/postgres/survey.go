package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const (
	sizesQuery = `SELECT greatest(pg_table_size(c.oid), (SELECT sum(pg_table_size(relid)) FROM pg_partition_tree(c.oid)))::text, greatest(c.reltuples, 0)::bigint::text
FROM unnest(ARRAY[%s]::regclass[]) WITH ORDINALITY asked(id, place) JOIN pg_class c ON c.oid = asked.id ORDER BY place`
	// A quarter of the lock table is left to everyone else.
	locksQuery = `SELECT (current_setting('max_locks_per_transaction')::bigint * current_setting('max_connections')::int * 3 / 4)::text, pg_backend_pid()::text`
	// fewLocks fit on any server.
	fewLocks = 500
)

// survey is what staging needs to know of a server. An offline plan has none.
type survey struct {
	// large has the tables that a plan would scan, if they are large. rewritten are those that it copies.
	large     map[*catalog.Table]program.Size
	rewritten map[*catalog.Table]bool
	// locks is how many one transaction may take.
	locks int
	// bare says that a statement outside a transaction can have no settings of ours. Through a
	// pooler they might miss it, and would stay for the application to find.
	bare bool
}

func takeSurvey(ctx context.Context, db session.Session, p *plan.Plan, around detour) (survey, error) {
	s := survey{large: map[*catalog.Table]program.Size{}, rewritten: map[*catalog.Table]bool{}}
	var tables []*catalog.Table
	for _, step := range p.Steps {
		table := step.Table.From
		if change, _ := burden(step); table == nil || change == "" && (step.Kind != plan.DropIndex || !leftBehind(step.Index.From)) {
			continue
		}
		if _, listed := s.rewritten[table]; !listed {
			tables = append(tables, table)
		}
		s.rewritten[table] = s.rewritten[table] || rewrites(step) ||
			slices.ContainsFunc(table.Columns, func(c *catalog.Column) bool {
				return around.absent[plan.Object{Parent: table.OldName, Member: c.OldName}]
			})
	}
	others := veiledCounts(p)
	for _, work := range around.rework {
		others = append(others, work.table)
	}
	for _, table := range others {
		if table != nil && !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	if len(tables) == 0 && fitting(p.Steps, fewLocks) == len(p.Steps) {
		return s, nil
	}
	results, err := db.Query(ctx, locksQuery, fmt.Sprintf(sizesQuery, sqltext.List(tables, func(t *catalog.Table) string { return literal(qualified(t.OldName)) })))
	if err != nil {
		return s, err
	}
	traits := db.Traits()
	s.bare = traits.Stateless || traits.Backend != "" && traits.Backend != results[0][0][1]
	// All are whole numbers.
	s.locks, _ = strconv.Atoi(results[0][0][0])
	for i, row := range results[1] {
		var size program.Size
		size.Bytes, _ = strconv.ParseInt(row[0], 10, 64)
		if size.Rows, _ = strconv.ParseInt(row[1], 10, 64); size.Bytes >= program.LargeTable {
			s.large[tables[i]] = size
		}
	}
	return s, nil
}

// online reports whether a table's steps are worth taking out of the transaction, and can be.
func (s survey) online(table *catalog.Table) bool {
	_, large := s.large[table]
	return large && !s.rewritten[table] && !tableDetails(table).partitioned && len(table.Parents)+len(table.Children) == 0
}

// rewrites is false of the changes that the server makes in its catalog alone.
func rewrites(step plan.Step) bool {
	from, to := step.Column.From, step.Column.To
	switch {
	case step.Kind == plan.AddColumn:
		return to.Autoincrement || to.Default != "" && to.Default != now && !to.Constant
	case step.Conversion != plan.Widening:
		return step.Conversion != plan.Unchanged
	case from.Type.Name == "DECIMAL" && to.Type.Size != "":
		return sizes(from.Type)[1] != sizes(to.Type)[1]
	}
	return to.Type.List || from.Type.Name != to.Type.Name && familyOf(to.Type) != textFamily
}
