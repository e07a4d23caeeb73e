package postgres

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// This file keeps an old index or key in force until the one that takes its place is ready.

// lingers reports whether the drop of an index or a key can wait for the last stage.
func (s *stager) lingers(drop plan.Step) bool {
	if index := drop.Index.From; index != nil {
		// A new key could come to rest on it.
		return !index.Primary && !s.indexNames[index.Name] && !slices.ContainsFunc(s.touching[drop.Table.From], func(step plan.Step) bool {
			return step.Target.From == drop.Table.From && index.Unique && sameSet(index.Columns(), step.ForeignKey.To.References)
		})
	}
	key := drop.ForeignKey.From
	return !slices.ContainsFunc(s.touching[drop.Table.From], func(step plan.Step) bool {
		return step.ForeignKey.To != nil && (step.ForeignKey.To.Name == key.Name || step.ForeignKey.From == key)
	}) && !slices.ContainsFunc(s.plan.Steps, func(step plan.Step) bool {
		return step.Kind == plan.DropIndex && step.Index.From.Name == key.Index && (len(s.awaited[step.Table.From]) == 0 || !s.lingers(step))
	})
}

// succeeds reports whether add makes a unique index or a key over a column of the one that drop removes.
func succeeds(add, drop plan.Step) bool {
	var added, dropped []string
	switch {
	case add.Table.From != drop.Table.From:
	case add.Kind == plan.CreateIndex && drop.Kind == plan.DropIndex && drop.Index.From.Unique && !drop.Index.From.Invalid:
		added, dropped = add.Index.To.Columns(), drop.Index.From.Columns()
	case add.Kind == plan.AddForeignKey && drop.Kind == plan.DropForeignKey:
		added, dropped = add.ForeignKey.To.Columns, drop.ForeignKey.From.Columns
	}
	return slices.ContainsFunc(added, func(name string) bool { return slices.Contains(dropped, name) })
}

// leavesGap reports whether duplicates or orphans could be written if an index were built after the transaction.
func (s *stager) leavesGap(build plan.Step) bool {
	unguarded := func(add plan.Step) bool {
		return slices.ContainsFunc(s.touching[add.Table.From], func(drop plan.Step) bool { return succeeds(add, drop) && !s.lingers(drop) })
	}
	return build.Index.To.Unique && (unguarded(build) || slices.ContainsFunc(s.touching[build.Table.From], func(key plan.Step) bool {
		return key.Target.From == build.Table.From && sameSet(build.Index.To.Columns(), key.ForeignKey.To.References) && unguarded(key)
	}))
}

// serves reports whether what a step drops is kept while its successor is built or checked.
func (s *stager) serves(step plan.Step) bool {
	switch step.Kind {
	case plan.DropIndex:
		return len(s.awaited[step.Table.From]) > 0 && s.lingers(step)
	case plan.DropForeignKey:
		return slices.ContainsFunc(s.touching[step.Table.From], func(add plan.Step) bool { return succeeds(add, step) }) && s.lingers(step)
	}
	return false
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
