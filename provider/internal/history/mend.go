package history

import (
	"context"
	"maps"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// mending closes a failed migration's records, so that the deploy can go on without a separate call of Resolve.
type mending struct {
	name    string
	records []Record
	// applied is nil for a migration that is to run again.
	applied *Migration
	// asked says that an entry of resolve called for it. Otherwise the script is known to have left nothing.
	asked bool
}

func (m mending) warning(tense string) advice.Text {
	switch {
	case m.applied != nil:
		return advice.New("Migration %s had failed, and %s recorded as applied, as %s says.", m.name, tense, input.Resolve)
	case m.asked:
		return advice.New("Migration %s had failed, and %s recorded as rolled back, as %s says.", m.name, tense, input.Resolve)
	}
	return advice.New("Migration %s had failed and changed nothing, so it %s recorded as rolled back, and may run again.", m.name, tense)
}

// mendings lists what can be done about the failed records.
func (a *attempt) mendings(failed []Record) (all []mending, err error) {
	for i, first := range failed {
		sameName := func(r Record) bool { return r.Name == first.Name }
		if slices.ContainsFunc(failed[:i], sameName) {
			continue
		}
		m := mending{name: first.Name, records: slices.DeleteFunc(slices.Clone(failed), func(r Record) bool { return !sameName(r) })}
		outcome, asked := a.options.Resolve[m.name]
		if m.asked = asked; outcome == Applied {
			if m.applied, err = a.find(m.name); err != nil {
				return nil, err
			}
		}
		if asked || !slices.ContainsFunc(m.records, func(r Record) bool { return r.Note.Stage != FailedCleanly }) {
			all = append(all, m)
		}
	}
	return all, nil
}

// mendedState is the history as the mendings will leave it.
func mendedState(state State, all []mending) State {
	state.Records = slices.Clone(state.Records)
	for _, m := range all {
		for i, record := range state.Records {
			if record.Name == m.name && record.Outcome == Unfinished {
				state.Records[i].Outcome = RolledBack
			}
		}
		if m.applied != nil {
			state.Records = append(state.Records, Record{Name: m.name, Version: m.applied.Version, Checksum: m.applied.Checksum, Outcome: Applied})
		}
	}
	return state
}

// mend closes the records in the open transaction, and commits that.
func (a *attempt) mend(ctx context.Context, state State, all []mending) error {
	var statements []string
	for _, m := range all {
		statements = append(statements, a.ledger.Resolve(state, m.records, m.applied)...)
	}
	a.known = nil
	if err := a.changeHistory(ctx, state, statements); err != nil {
		return err
	}
	for _, m := range all {
		a.warn(m.warning("is"))
		a.resolved[m.name] = true
	}
	return a.db.Commit(ctx)
}

// idleEntries warns of the entries of resolve that have nothing to do. One that stayed would act on a later failure unasked.
func (a *attempt) idleEntries(all []mending) (warnings []advice.Text) {
	for _, name := range slices.Sorted(maps.Keys(a.options.Resolve)) {
		if !a.resolved[name] && !slices.ContainsFunc(all, func(m mending) bool { return m.name == name }) {
			warnings = append(warnings, advice.New("%s: %q is not recorded as failed, so the entry can be removed.", input.Resolve, name))
		}
	}
	return warnings
}
