package postgres

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

const copies, scans = "rewrites the table, and blocks reads and writes", "scans the table, and blocks reads and writes"

// burden says how a step holds up a table's users when it runs in the transaction, if it does.
func burden(step plan.Step) (change, effect string) {
	switch {
	case step.Kind == plan.AddColumn && rewrites(step):
		return "adding column " + step.Column.To.Name, copies
	case rewrites(step):
		return "changing the type of " + step.Column.To.Name, copies
	case becomesRequired(step):
		return "making " + step.Column.To.Name + " required", scans
	case step.Conversion == plan.Widening && tableDetails(step.Table.From).partitioned && indexed(step):
		return "rebuilding the partitions' indexes on " + step.Column.To.Name, scans
	case step.Kind == plan.AlterColumn && gainsSequence(step) && !leadsIndex(step):
		return "finding the highest " + step.Column.To.Name, scans
	case step.Kind == plan.DropColumn:
		return "unless it is approved, dropping column " + step.Column.From.Name, scans
	case step.Kind == plan.CreateIndex:
		return "building index " + step.Index.To.Name, "blocks writes"
	case step.Kind == plan.AddForeignKey && !step.ForeignKey.To.Unchecked:
		return "checking foreign key " + step.ForeignKey.To.Name, "blocks writes"
	}
	return "", ""
}

func indexed(step plan.Step) bool {
	return slices.ContainsFunc(step.Table.From.Indexes, func(index *catalog.Index) bool {
		return slices.Contains(index.Columns(), step.Column.From.Name)
	})
}

// leadsIndex reports whether the column is the first of an index that stays, and that has its values in order.
func leadsIndex(step plan.Step) bool {
	leads := func(index *catalog.Index) bool {
		return index.Keys[0].Column == step.Column.From.Name && index.Method == "" && index.Where == ""
	}
	return slices.ContainsFunc(step.Table.From.Indexes, leads) && slices.ContainsFunc(step.Table.To.Indexes, leads)
}

// note marks a step that stays in the transaction, if its table is large.
func (s *stager) note(step plan.Step) {
	if change, effect := burden(step); change != "" && s.noteTable(step, step.Table.From, change, effect) {
		s.slow[step] = true
	}
}

func (s *stager) noteTable(cause plan.Step, table *catalog.Table, change, effect string) bool {
	size, large := s.large[table]
	if large {
		s.builder.Stall(cause, program.StallMessage(s.plan.Label(plan.Object{Parent: table.Name}), size, change, effect))
	}
	return large
}

// noteUnplanned marks the work under a lock that is no step's own.
func (s *stager) noteUnplanned() {
	for _, table := range veiledCounts(s.plan) {
		s.noteTable(plan.Step{}, table, "counting rows under FORCE ROW LEVEL SECURITY, in a preview too,", scans)
	}
	for _, work := range s.around.rework {
		if work.table == nil {
			s.builder.Stall(work.root, "refreshing "+work.what+" blocks reads and writes of the changed tables meanwhile")
		} else if !s.rewritten[work.table] && s.noteTable(work.root, work.table, "making "+work.what+" again", scans) {
			s.slow[work.root] = true
		}
	}
}

// noteBystanders names the other tables that a slow stage keeps locked.
func (s *stager) noteBystanders(stage stage) {
	seen := map[*catalog.Table]bool{nil: true}
	for _, step := range stage.steps {
		if s.slow[step] {
			seen[step.Table.From] = true
		}
	}
	if len(seen) == 1 {
		return
	}
	var names []string
	for _, step := range stage.steps {
		for _, table := range []*catalog.Table{step.Table.From, step.Target.From} {
			if !seen[table] {
				seen[table], names = true, append(names, s.plan.Label(plan.Object{Parent: table.Name}))
			}
		}
	}
	if len(names) > 0 {
		s.builder.Stall(plan.Step{}, "locked for as long, in the same transaction: "+strings.Join(names, ", "))
	}
}

// veiledCounts lists the tables that must be locked to be counted.
func veiledCounts(p *plan.Plan) []*catalog.Table {
	var tables []*catalog.Table
	for _, hazard := range p.Hazards() {
		tables = append(tables, hazard.Step.Table.From, hazard.Step.Target.From)
	}
	return veiled(tables...)
}

// rework is a dependent that is built or checked again from the rows of table, or a materialized view, which has none.
type rework struct {
	root  plan.Step
	table *catalog.Table
	what  string
}

// reworked includes what the server carries through a widening by itself, which it does with a scan.
func (t *triage) reworked(links []link) []rework {
	tables, listed := map[catalog.Name]*catalog.Table{}, map[string]bool{}
	for _, table := range t.plan.Live.Tables {
		tables[table.OldName] = table
	}
	var all []rework
	for _, l := range links {
		restored, table := t.seen[l.id] != nil, tables[l.part.Parent]
		if listed[l.id] || t.lost[l.id] || t.planned[l.key()] || !restored && (l.root.Kind != plan.AlterColumn || !l.direct) {
			continue
		}
		scanned := slices.Contains([]string{"index", "constraint c", "constraint x"}, l.kind) || restored && l.kind == "constraint f"
		if l.kind == "materialized view" || scanned && table != nil {
			listed[l.id], all = true, append(all, rework{l.root, table, l.description})
		}
	}
	return all
}
