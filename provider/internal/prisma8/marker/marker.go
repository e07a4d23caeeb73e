// Package marker is what Prisma 8 keeps in a database: the tables of the schema prisma_contract, their lock, and the hashes that
// they hold. It reads the markers, and returns the SQL that changes them without running it.
package marker

import (
	"context"
	"encoding/json"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const (
	// Schema holds the tables marker, ledger and contract.
	Schema = "prisma_contract"
	// AppSpace is the application's contract space. Each extension has another.
	AppSpace = "app"
	// Empty stands for the storage hash of a space that has no marker.
	Empty = "empty"
	// LockKey is the advisory lock that Prisma holds for a transaction: hashtext('prisma_8.contract.marker') on a little-endian server.
	LockKey int64 = -1828346238
)

// Marker says which contract one space of a database is at.
type Marker struct {
	Space, StorageHash, ProfileHash string
	// Invariants name the data changes that the space has been through.
	Invariants []string
	// RecordedPolicies is JSON, and empty if there are none. Only the application's marker has them.
	RecordedPolicies string
}

// Markers has a database's markers by their space.
type Markers map[string]Marker

const (
	// ExistsQuery gives "true" if the database has the table of markers.
	ExistsQuery = `SELECT EXISTS (SELECT FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = 'prisma_contract' AND c.relname = 'marker')::text`
	// Query gives the rows that Scan reads. It fails if there is no table.
	Query = `SELECT space, core_hash, profile_hash, pg_catalog.to_json(invariants)::text, (meta -> 'policies')::text
FROM prisma_contract.marker ORDER BY 1`
)

// Read returns no markers for a database that Prisma 8 has not touched.
func Read(ctx context.Context, db session.Session) (Markers, error) {
	if exists, err := session.SelectValue(ctx, db, ExistsQuery); exists != "true" {
		return nil, err
	}
	results, err := db.Query(ctx, Query)
	if err != nil {
		return nil, err
	}
	return Scan(results[0])
}

// Scan reads the result of Query.
func Scan(rows session.Rows) (Markers, error) {
	markers := Markers{}
	return markers, session.ScanEach(rows, func(m Marker) error {
		markers[m.Space] = m
		return nil
	})
}

// Hash is the storage hash that a space is at, or Empty.
func (m Markers) Hash(space string) string {
	if found, ok := m[space]; ok {
		return found.StorageHash
	}
	return Empty
}

// Policies are those in force, with a default for each that the database does not record.
func (m Markers) Policies() (Policies, error) {
	recorded, err := ParsePolicies(json.RawMessage(m[AppSpace].RecordedPolicies))
	if err != nil {
		return Policies{}, unreadablePolicies(err)
	}
	return recorded.over(defaultPolicies()), nil
}
