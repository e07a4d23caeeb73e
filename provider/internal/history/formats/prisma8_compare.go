package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/graph"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

func (l *prisma8Ledger) Compare(state history.State, _ string) (status history.Status) {
	if !state.TableExists {
		l.markers = nil
	}
	l.preparation, l.markersBefore = nil, map[string]marker.Markers{}
	runs, lastRun, migrations := runCounter{}, map[string]string{}, map[string]history.Migration{}
	for _, record := range state.Records {
		runs[record.Name], lastRun[record.Name] = runs[record.Name]+1, record.Checksum
	}
	for _, m := range l.folder.Migrations {
		if migrations[m.Name] = m; cmp.Or(lastRun[m.Name], m.Checksum) != m.Checksum {
			status.Differences = append(status.Differences, history.Difference{Name: m.Name, Kind: history.Edited})
		}
	}
	markers := l.markers
	for _, space := range l.spaces {
		edges, err := l.route(space, &status)
		if err != nil {
			return history.Status{Refusal: err}
		}
		for _, edge := range edges {
			next := history.Pending{Migration: migrations[space.Name+"/"+edge.Name]}
			next.RecordID = runs.next(next.Name)
			l.markersBefore[next.RecordID], markers = markers, moved(markers, space.Name, edge.To, edge.Invariants)
			status.Pending = append(status.Pending, next)
			status.Differences = slices.DeleteFunc(status.Differences, func(d history.Difference) bool {
				return d == history.Difference{Name: next.Name, Kind: history.Edited}
			})
			status.Differences = append(status.Differences, history.Difference{Name: next.Name, Kind: history.NotApplied})
		}
	}
	if state.TableExists && !l.hasAllTables && len(status.Pending) > 0 {
		l.preparation = append(l.preparation, marker.CreateTables()...)
	}
	if state.HasUserTables && l.markers.Hash(marker.AppSpace) == marker.Empty && len(status.Pending) > 0 {
		status.Warnings = append(status.Warnings, advice.Plain("The database has tables but no marker, so the path starts from nothing, "+
			"and each operation whose result is already there is skipped. To adopt a database as it is, run `prisma db sign`."))
	}
	status.Refusal = l.checkPolicies(status.Pending)
	return status
}

// target is the space's own, or else the one contract to which all its migrations lead.
func (s contractSpace) target() (contractRef, error) {
	if s.Target != nil {
		return *s.Target, nil
	}
	ends := graph.New(s.Edges).Ends()
	switch len(ends) {
	case 0:
		return contractRef{Hash: marker.Empty}, nil
	case 1:
		return contractRef{Hash: ends[0].To}, nil
	}
	return contractRef{}, failure.New(failure.Permanent, "MIGRATION.AMBIGUOUS_TARGET",
		"the migrations can end at more than one contract, so nothing was changed%s", program.Bulleted(
			sqltext.Each(ends, func(end graph.Edge) string { return short(end.To) + ", after " + end.Name }))).
		WithHint("Say which: give its contract.json as %s, or a ref such as migrations/app/refs/production.json as %s.",
			input.SchemaPath, input.MigrationsPath)
}

// route is the migrations that take a space from its marker to its target. It adds its warnings to the status.
func (l *prisma8Ledger) route(space contractSpace, status *history.Status) ([]graph.Edge, error) {
	target, err := space.target()
	if err != nil {
		return nil, err
	}
	g, from, has := graph.New(space.Edges), l.markers.Hash(space.Name), l.markers[space.Name].Invariants
	missing := slices.DeleteFunc(slices.Clone(target.Invariants), func(name string) bool { return slices.Contains(has, name) })
	path, found := g.Path(from, target.Hash, missing)
	if len(path.Edges) > 0 || !found && len(space.Edges) == 0 {
		contract, err := l.snapshot(target.Hash)
		switch {
		case err != nil:
			return nil, err
		case l.folder.Attachments == nil && !found:
			// An outline cannot tell.
			return nil, nil
		case contract == nil && l.folder.Attachments != nil && target.Hash != marker.Empty:
			return nil, failure.New(failure.Permanent, "MIGRATION.CONTRACT_SNAPSHOT_MISSING",
				"the migrations folder lacks snapshots/%s/contract.json, so nothing was changed", target.Hash).
				WithHint("Prisma writes it with the migration. Commit the snapshots folder too.")
		case !found && space.Name != marker.AppSpace && len(missing) == 0 && contract != nil && !contract.OwnsTables:
			// Such an extension only describes what a host, such as Supabase, provides.
			l.preparation = append(l.preparation,
				l.markers.Move(marker.Marker{Space: space.Name, StorageHash: target.Hash, ProfileHash: contract.ProfileHash}))
			return nil, nil
		}
	}
	if !found {
		return nil, noPath(g, space.Name, from, target.Hash, missing)
	}
	for _, edge := range path.Edges {
		if has = slices.Concat(has, edge.Invariants); edge.Unfilled {
			return nil, failure.New(failure.Permanent, "MIGRATION.UNFILLED_PLACEHOLDER",
				"migration %s/%s still has a placeholder, so nothing was changed", space.Name, edge.Name).
				WithHint("Fill it in its migration.ts, and run that file with node.")
		}
	}
	name := func(edge graph.Edge) string { return edge.Name }
	if len(path.Rivals) > 0 {
		status.Warnings = append(status.Warnings, advice.New("More than one shortest path leads to contract %s. As Prisma does, the "+
			"deploy takes %s, and not the one through %s.", short(target.Hash), sqltext.List(path.Edges, name), sqltext.List(path.Rivals, name)))
	}
	for _, edge := range space.Edges {
		if edge.From == target.Hash && edge.To == target.Hash && !slices.ContainsFunc(edge.Invariants, func(name string) bool {
			return slices.Contains(has, name)
		}) {
			status.Warnings = append(status.Warnings, advice.New("Migration %s/%s only changes data, so it runs only if %s is a ref "+
				"that requires its invariant.", space.Name, edge.Name, input.MigrationsPath))
		}
	}
	return path.Edges, nil
}

func noPath(g graph.Graph, space, from, to string, invariants []string) error {
	if _, found := g.Path(from, to, nil); found {
		return failure.New(failure.Permanent, "MIGRATION.NO_INVARIANT_PATH",
			"no path of the migrations in %s from %s to %s provides all of the invariants %s, so nothing was changed",
			space, short(from), short(to), strings.Join(invariants, ", ")).
			WithHint("Add a migration with that invariantId, or take the invariant out of the ref.")
	}
	if from != marker.Empty && !g.Has(from) {
		return failure.New(failure.Permanent, "MIGRATION.MARKER_MISMATCH",
			"the database is at contract %s, where no migration in %s starts or ends, so nothing was changed", short(from), space).
			WithHint("It was pushed to, or has a migration that this folder lacks. Deploy the newer folder, or restore that migration.")
	}
	return failure.New(failure.Permanent, "MIGRATION.PATH_UNREACHABLE",
		"no path of the migrations in %s leads from %s, where the database is, to %s, so nothing was changed", space, short(from), short(to)).
		WithHint("Plan the missing migration:   prisma migration plan --from %s", strings.Replace(from, marker.Empty, "@empty", 1))
}
