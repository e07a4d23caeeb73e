package formats

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/operation"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// prisma8Ledger decides by the markers alone. The table that Prisma calls its ledger only tells what has run.
type prisma8Ledger struct {
	*prisma8
	// markers and hasAllTables are as they were last read.
	markers      marker.Markers
	hasAllTables bool
	// preparation is for the status that was last compared, and markersBefore has the markers that each of its pending migrations
	// starts from, by RecordID.
	preparation   []string
	markersBefore map[string]marker.Markers
}

var _ history.Predictor = (*prisma8Ledger)(nil)

func (p *prisma8) NewLedger(*history.Folder) history.Ledger { return &prisma8Ledger{prisma8: p} }

// Open gives a revision that no status has. There is one transaction, so there is nothing to save by not reading the markers again.
func (*prisma8Ledger) Open(context.Context, session.Session, history.Database) (history.Table, error) {
	return history.Table{
		Name: catalog.Name{Namespace: marker.Schema, Name: "marker"}, Lock: history.Lock{AdvisoryKeys: []int64{marker.LockKey}},
		Create: marker.CreateTables(), RevisionQuery: "SELECT 'unknown'::text",
	}, nil
}

func (l *prisma8Ledger) ReadRecords(ctx context.Context, db session.Session) ([]history.Record, error) {
	// A database that has only been signed has no other table than the markers'.
	results, err := db.Query(ctx, marker.Query, "SELECT (pg_catalog.to_regclass('prisma_contract.ledger') IS NOT NULL AND "+
		"pg_catalog.to_regclass('prisma_contract.contract') IS NOT NULL)::text")
	if err != nil {
		return nil, err
	}
	if l.markers, err = marker.Scan(results[0]); err != nil {
		return nil, err
	}
	var records []history.Record
	if l.hasAllTables = results[1].Value() == "true"; l.hasAllTables {
		runs := runCounter{}
		const query = "SELECT space || '/' || migration_name, migration_hash FROM prisma_contract.ledger ORDER BY id"
		err = session.ReadAll(ctx, db, session.Into(query,
			func(row struct{ Name, Hash string }) error {
				records = append(records, history.Record{ID: runs.next(row.Name), Name: row.Name, Checksum: row.Hash, Outcome: history.Applied})
				return nil
			}))
	}
	return records, err
}

// runCounter tells apart the runs of a migration, which a rollback may bring about.
type runCounter map[string]int

func (r runCounter) next(name string) string {
	r[name]++
	return fmt.Sprint(name, " ", r[name])
}

// StateAfter puts each space at the earlier folder's target.
func (l *prisma8Ledger) StateAfter(previous *history.Folder) history.State {
	l.markers, l.hasAllTables = marker.Markers{}, true
	for _, space := range spacesOf(previous) {
		if target, err := space.target(); err == nil && target.Hash != marker.Empty {
			l.markers[space.Name] = marker.Marker{
				Space: space.Name, StorageHash: target.Hash, Invariants: target.Invariants, RecordedPolicies: string(target.Policies),
			}
		}
	}
	return history.State{TableExists: true}
}

func (l *prisma8Ledger) Prepare(history.State, []history.Migration) []string { return l.preparation }

func (l *prisma8Ledger) Write(entry history.Entry) []string {
	if entry.Note.Stage != history.Finished {
		return nil
	}
	edge, before := l.edges[entry.Name], l.markersBefore[entry.RecordID]
	row := marker.Entry{
		Space: path.Dir(entry.Name), MigrationName: edge.Name, MigrationHash: edge.Hash, From: edge.From, To: edge.To,
		Operations: operation.ForLedger(l.folder.Attachments[entry.Name+"/"+opsFile], entry.Skipped),
	}
	// Split has parsed the snapshot, if there is one.
	if contract := l.snapshots[edge.To]; contract != nil {
		row.Contract = contract.JSON
	}
	to := marker.Marker{
		Space: row.Space, StorageHash: edge.To, ProfileHash: l.profileHash(before[row.Space], edge.To), Invariants: edge.Invariants,
	}
	return append([]string{before.Move(to)}, row.Record()...)
}

// Resolve is never called, since the runner refuses that for an OperationFormat.
func (*prisma8Ledger) Resolve(history.State, []history.Record, *history.Migration) []string {
	return nil
}

// moved is a copy of the markers with one of them at another contract.
func moved(markers marker.Markers, space, hash string, invariants []string) marker.Markers {
	after, m := marker.Markers{}, markers[space]
	maps.Copy(after, markers)
	m.Space, m.StorageHash, m.Invariants = space, hash, slices.Concat(m.Invariants, invariants)
	after[space] = m
	return after
}
