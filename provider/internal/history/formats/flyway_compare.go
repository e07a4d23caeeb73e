package formats

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// Compare refuses what Flyway's validation does: a version that is out of order, edited, or missing from the folder.
func (l *flywayLedger) Compare(state history.State, baseline string) history.Status {
	kinds := map[string][]history.Migration{}
	for _, m := range l.folder.Migrations {
		if prefix := flywayNameOf(m).prefix; !strings.Contains(m.Conf, notExecuted) || hasRecord(state, m) {
			kinds[prefix] = append(kinds[prefix], m)
		}
	}
	baselining := state.HasUserTables && baseline != ""
	if baselining && !slices.ContainsFunc(kinds["V"], func(m history.Migration) bool { return m.Name == baseline }) {
		return history.Status{Refusal: failure.New(failure.Permanent, "", "the baseline %s is not a versioned migration", baseline)}
	}
	versioned, repeatable := state, state
	versioned.Records = slices.DeleteFunc(slices.Clone(state.Records), func(r history.Record) bool { return r.Version == "" })
	repeatable.Records = slices.DeleteFunc(slices.Clone(state.Records), func(r history.Record) bool { return r.Version != "" })
	if baselining {
		kinds["B"] = nil
	}
	versions := aboveBaseline(kinds["V"], kinds["B"], &versioned)
	status := compareByName(&history.Folder{Migrations: versions}, versioned, baseline)
	status.Warnings = advice.PlainAll(l.folder.Notices)
	l.requireOrder(&status)
	l.validate(&status, versioned, versions)
	if state.HasUserTables && !state.TableExists && baseline == "" {
		status.Refusal = history.NeedsBaseline()
	}
	repeats := l.pendingRepeats(&status, kinds["R"], repeatable)
	l.versioning = l.versioning || len(status.Pending) > 0
	l.migrating = l.migrating || l.versioning || len(repeats) > 0
	status.Pending = slices.Concat(l.callbacks(true, flywayBefore...), status.Pending, l.callbacks(l.versioning, "afterVersioned"),
		l.callbacks(len(repeats) > 0, "beforeRepeatables"), repeats,
		l.callbacks(l.migrating, "afterMigrateApplied"), l.callbacks(true, "afterMigrate"))
	l.number(&status)
	return status
}

func hasRecord(state history.State, m history.Migration) bool {
	return slices.ContainsFunc(state.Records, func(r history.Record) bool { return r.Name == m.Name })
}

// aboveBaseline lists the versions that count, and leaves only their records in the state. On a new database the latest baseline
// script takes the place of the versions up to its own. Afterwards, the baseline's row stands for them.
func aboveBaseline(versions, baselines []history.Migration, state *history.State) []history.Migration {
	var first []history.Migration
	floor, isNew := "", true
	for _, record := range state.Records {
		isNew = isNew && record.Outcome == history.RolledBack
		name, _ := parseFlywayName(record.Name)
		if record.Outcome != history.RolledBack && (name.prefix == "B" || record.Name == flywayBaseline) {
			floor = record.Version
			first = slices.DeleteFunc(slices.Clone(baselines), func(m history.Migration) bool { return m.Name != record.Name })
		}
	}
	if isNew && len(baselines) > 0 {
		first = baselines[len(baselines)-1:]
		floor = first[0].Version
	}
	covered := func(version string) bool { return floor != "" && compareVersions(version, floor) <= 0 }
	state.Records = slices.DeleteFunc(state.Records, func(r history.Record) bool {
		return r.Outcome == history.Applied && covered(r.Version) && (len(first) == 0 || r.Name != first[0].Name)
	})
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(versions), func(m history.Migration) bool { return covered(m.Version) }))
}

// validate lets an applied version be missing only if it is newer than every file, as when an application is rolled back.
func (l *flywayLedger) validate(status *history.Status, state history.State, versions []history.Migration) {
	status.Differences = slices.DeleteFunc(status.Differences, func(d history.Difference) bool {
		return d.Kind == history.NotInFolder && strings.HasSuffix(d.Name, compiledMark)
	})
	applied := map[string]string{}
	for _, record := range state.Records {
		applied[record.Name] = record.Version
	}
	var problems []string
	for _, d := range status.Differences {
		if d.Kind == history.Edited {
			problems = append(problems, d.Name+" was edited after it was applied")
		} else if d.Kind == history.NotInFolder && len(versions) > 0 && compareVersions(applied[d.Name], versions[len(versions)-1].Version) < 0 {
			problems = append(problems, d.Name+" was applied, and is not in the folder")
		}
	}
	if len(problems) > 0 {
		status.Refusal = failure.New(failure.Permanent, "", "the folder does not match the history, so nothing was run%s",
			program.Bulleted(problems)).WithHint("Restore the file, and put any change in a new migration. " +
			"To accept the folder as it is, run `flyway repair`.")
	}
}

// pendingRepeats are the repeatable scripts whose checksum is not that of their latest row. It adds their failures to the status.
func (l *flywayLedger) pendingRepeats(status *history.Status, scripts []history.Migration, state history.State) []history.Pending {
	var pending []history.Pending
	latest := map[string]history.Record{}
	for _, record := range state.Records {
		if record.Outcome == history.Unfinished && !record.Resumable {
			status.Failed = append(status.Failed, record)
		} else if record.Outcome != history.RolledBack {
			latest[record.Name] = record
		}
	}
	for _, m := range scripts {
		record, recorded := latest[m.Name]
		switch checksum := l.checksum(m); {
		case record.Resumable:
			pending = append(pending, history.Pending{Migration: m, Begun: &record})
		case !recorded, checksum != "" && checksum != record.Checksum:
			pending = append(pending, history.Pending{Migration: m})
			status.Differences = append(status.Differences, history.Difference{Name: m.Name, Kind: history.NotApplied})
		}
	}
	return pending
}

func (l *flywayLedger) callbacks(happens bool, events ...string) (pending []history.Pending) {
	for _, event := range events {
		for _, m := range l.flyway.callbacks[event] {
			if happens {
				pending = append(pending, history.Pending{Migration: m, RecordID: m.Name, Callback: true})
			}
		}
	}
	return pending
}

// number gives each pending script its rank, and the number of rows after it.
func (l *flywayLedger) number(status *history.Status) {
	rank, rows := l.lastRank, l.rows
	status.Revision = strconv.Itoa(rows)
	for i, next := range status.Pending {
		if next.Begun != nil {
			status.Pending[i].RecordID = next.Begun.ID
		} else if !next.Callback {
			rank, rows = rank+1, rows+1
			status.Pending[i].RecordID = strconv.Itoa(rank)
		}
		status.Pending[i].Revision = strconv.Itoa(rows)
	}
}
