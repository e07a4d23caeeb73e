package postgres

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// stager takes out of a plan's one transaction what would hold up the users of a large table:
//
//  1. What can be done on the tables as they are: index builds, and proofs that a column has no NULL.
//  2. The transaction itself, in batches if it would run out of locks.
//  3. Index builds that needed its columns, the keys that need those indexes, and the checks of keys.
//  4. Its drops, so that losses commit last.
//
// A small table stays in the transaction, and a plan with only such tables is that alone.
type stager struct {
	*renderer
	survey
	around detour
	// taken are the live names that an index cannot have.
	taken map[catalog.Name]bool

	first, builds, checks []stage
	main, keys            []plan.Step
	// tidy ends the transaction.
	tidy []program.Statement
	// awaited has each table's indexes that are among the builds.
	awaited map[*catalog.Table][]*catalog.Index
	// touching has the steps on each live table, and the new keys that point to it.
	touching map[*catalog.Table][]plan.Step
	// indexNames are those that the plan gives.
	indexNames map[string]bool

	// builder is told of the stalls.
	builder *compile.Builder
	// slow are the steps that have a note.
	slow map[plan.Step]bool
}

func newStager(r *renderer, around detour, found survey, builder *compile.Builder) *stager {
	s := &stager{
		renderer: r, survey: found, around: around, builder: builder, taken: map[catalog.Name]bool{}, awaited: map[*catalog.Table][]*catalog.Index{},
		touching: map[*catalog.Table][]plan.Step{}, indexNames: map[string]bool{}, slow: map[plan.Step]bool{},
	}
	for _, step := range r.plan.Steps {
		for _, table := range []*catalog.Table{step.Table.From, step.Target.From} {
			if table != nil {
				s.touching[table] = append(s.touching[table], step)
			}
		}
		if step.Index.To != nil {
			s.indexNames[step.Index.To.Name] = true
		}
	}
	for name := range r.plan.Live.Others {
		s.taken[name] = true
	}
	for _, table := range r.plan.Live.Tables {
		for _, name := range relationNames(table, table.OldName) {
			s.taken[name] = true
		}
	}
	return s
}

func (s *stager) stages(steps []plan.Step) []stage {
	divisible := s.divisible(steps)
	for _, step := range steps {
		s.place(step, divisible)
	}
	var drops []plan.Step
	if divisible && (len(s.builds)+len(s.checks) > 0 || s.overflows(s.main)) {
		s.main, drops = s.withoutDrops(s.main)
	}
	middle := []stage{transaction(s.detoured(s.main, s.around), s.main...)}
	if divisible && s.around.empty() && s.overflows(s.main) {
		middle = s.batches(s.main)
	}
	last := &middle[len(middle)-1]
	last.Statements = append(last.Statements, s.tidy...)
	all := slices.Concat(s.first, middle, s.builds, s.batches(s.keys), s.checks, s.batches(drops))
	s.noteUnplanned()
	for _, stage := range all {
		s.noteBystanders(stage)
	}
	return slices.DeleteFunc(all, func(stage stage) bool { return len(stage.Statements) == 0 })
}

func (s *stager) place(step plan.Step, divisible bool) {
	online := s.online(step.Table.From)
	switch {
	case step.Kind == plan.DropIndex && online && leftBehind(step.Index.From):
		s.dropConcurrently(step)
		return
	case step.Kind == plan.CreateIndex && s.bare && s.needsPath(step.Index.To):
		s.note(step)
	case step.Kind == plan.CreateIndex && online && s.buildable(step):
		s.buildFirst(step)
	case step.Kind == plan.CreateIndex && online && divisible && !step.Index.To.Primary && !s.leavesGap(step):
		s.builds = append(s.builds, s.concurrently(step, step.Table.To.Name, step.Index.To))
		s.awaited[step.Table.From] = append(s.awaited[step.Table.From], step.Index.To)
		return
	case becomesRequired(step) && online && !step.Column.From.Type.Raw && step.Conversion == plan.Unchanged:
		s.proveFirst(step)
	case step.Kind == plan.AddForeignKey && online && divisible && !step.ForeignKey.To.Unchecked && len(veiled(step.Table.From, step.Target.From)) == 0:
		s.checkLater(step)
	default:
		s.note(step)
	}
	if step.Kind == plan.AddForeignKey && s.awaitsIndex(step) {
		s.keys = append(s.keys, step)
	} else {
		s.main = append(s.main, step)
	}
}

// awaitsIndex reports whether a key needs one of the builds. No other may wait for them, since
// orphans could be written while the key that it replaces is gone.
func (s *stager) awaitsIndex(step plan.Step) bool {
	return slices.ContainsFunc(s.awaited[step.Target.From], func(index *catalog.Index) bool {
		return index.Unique && sameSet(index.Columns(), step.ForeignKey.To.References)
	})
}

// divisible reports whether steps may follow the transaction. Whatever could lose a value must then
// be able to wait for them, and a cast cannot, since later steps rest on it.
func (s *stager) divisible(steps []plan.Step) bool {
	wanted := map[catalog.Name]bool{}
	for _, enum := range s.plan.Wanted.Enums {
		wanted[enum.Name] = true
	}
	for _, table := range s.plan.Wanted.Tables {
		for _, name := range relationNames(table, table.Name) {
			wanted[name] = true
		}
	}
	widens := slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Conversion == plan.Widening })
	return !slices.ContainsFunc(steps, func(step plan.Step) bool {
		needed := step.Kind == plan.DropTable && slices.ContainsFunc(relationNames(step.Table.From, step.Table.From.Name), func(name catalog.Name) bool { return wanted[name] })
		return step.Conversion >= plan.Cast || needed || drops(step) && (widens || !s.around.empty())
	})
}

// relationNames are those that a table and its indexes have in their namespace.
func relationNames(table *catalog.Table, name catalog.Name) []catalog.Name {
	names := []catalog.Name{name}
	for _, index := range table.Indexes {
		names = append(names, catalog.Name{Namespace: name.Namespace, Name: index.Name})
	}
	return names
}

// withoutDrops also holds back an old index or key while its successor is built or checked.
func (s *stager) withoutDrops(steps []plan.Step) (kept, dropped []plan.Step) {
	for _, step := range steps {
		if s.serves(step) || drops(step) || step.Kind == plan.DropEnum && s.around.empty() {
			dropped = append(dropped, step)
		} else {
			kept = append(kept, step)
		}
	}
	return kept, dropped
}

// batches cuts steps into transactions that each fit the server's table of locks.
func (s *stager) batches(steps []plan.Step) []stage {
	var stages []stage
	for len(steps) > 0 {
		n := fitting(steps, s.locks)
		stages, steps = append(stages, transaction(s.detoured(steps[:n], detour{}), steps[:n]...)), steps[n:]
	}
	return stages
}

func (s *stager) overflows(steps []plan.Step) bool { return fitting(steps, s.locks) < len(steps) }

// fitting is how many of the first steps take no more than so many locks. No limit is 0.
func fitting(steps []plan.Step, limit int) int {
	locked := map[*catalog.Table]bool{}
	taken := 0
	for i, step := range steps {
		for _, table := range []*catalog.Table{step.Table.From, step.Table.To, step.Target.To} {
			if !locked[table] {
				locked[table] = true
				taken++
			}
		}
		if taken += locksOf(step); limit > 0 && taken > limit && i > 0 {
			return i
		}
	}
	return len(steps)
}

// locksOf is about how many objects a step locks besides its tables: TOAST tables, sequences, types, triggers.
func locksOf(step plan.Step) int {
	switch {
	case step.Kind == plan.CreateTable:
		return 5
	case step.Kind == plan.DropTable:
		return 6 + len(step.Table.From.Columns) + len(step.Table.From.Indexes)
	case step.Kind == plan.DropForeignKey:
		return 5
	case step.Conversion != plan.Unchanged:
		return 5 + 2*len(step.Table.From.Indexes)
	}
	return 1
}
