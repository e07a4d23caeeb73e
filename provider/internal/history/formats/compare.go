package formats

import (
	"maps"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// compareByName is for a history that has a record for each run, under the migration's name. Every migration
// that it lacks is pending, even one that sorts before an applied one. The caller adds the record IDs and revisions.
func compareByName(folder *history.Folder, state history.State, baseline string) (status history.Status) {
	latest := make(map[string]history.Record, len(state.Records))
	for _, record := range state.Records {
		if record.Outcome == history.Unfinished {
			status.Failed = append(status.Failed, record)
		}
		if record.Outcome != history.RolledBack {
			latest[record.Name] = record
		}
	}
	migrations := folder.Migrations
	if state.HasUserTables && baseline != "" {
		end := folder.Index(baseline) + 1
		status.Baseline, migrations = migrations[:end], migrations[end:]
	}
	differs := func(name string, kind history.DifferenceKind) {
		status.Differences = append(status.Differences, history.Difference{Name: name, Kind: kind})
	}
	lastApplied := 0
	for i, m := range migrations {
		if latest[m.Name].Outcome == history.Applied {
			lastApplied = i
		}
	}
	for i, m := range migrations {
		record, recorded := latest[m.Name]
		delete(latest, m.Name)
		switch {
		case !recorded:
			status.Pending = append(status.Pending, history.Pending{Migration: m})
			differs(m.Name, history.NotApplied)
			if i < lastApplied {
				differs(m.Name, history.OutOfOrder)
			}
		// A script is resumed only if it is unchanged, and nothing else has failed.
		case record.Resumable && len(status.Failed) == 1 && m.Matches(record.Checksum):
			status.Pending = slices.Insert(status.Pending, 0, history.Pending{Migration: m, Begun: new(record)})
			status.Failed = nil
			differs(m.Name, history.PartlyApplied)
		case record.Outcome == history.Applied && !m.Matches(record.Checksum):
			differs(m.Name, history.Edited)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		if latest[name].Outcome == history.Applied {
			differs(name, history.NotInFolder)
		}
	}
	return status
}
