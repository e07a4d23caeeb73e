package marker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// CreateSchema needs the privilege to create a schema, even if this one is there.
const CreateSchema = "CREATE SCHEMA IF NOT EXISTS prisma_contract"

// CreateTables returns the statements that make whichever of the three tables is missing. Signing a database makes only the first.
func CreateTables() []string {
	return []string{
		`CREATE TABLE IF NOT EXISTS prisma_contract.marker (space text NOT NULL DEFAULT 'app' PRIMARY KEY, core_hash text NOT NULL,
  profile_hash text NOT NULL, contract_json jsonb, canonical_version int, updated_at timestamptz NOT NULL DEFAULT now(), app_tag text,
  meta jsonb NOT NULL DEFAULT '{}', invariants text[] NOT NULL DEFAULT '{}')`,
		`CREATE TABLE IF NOT EXISTS prisma_contract.ledger (id bigserial PRIMARY KEY, created_at timestamptz NOT NULL DEFAULT now(),
  space text NOT NULL, migration_name text NOT NULL, migration_hash text NOT NULL, origin_core_hash text, origin_profile_hash text,
  destination_core_hash text NOT NULL, destination_profile_hash text, operations jsonb NOT NULL)`,
		`CREATE TABLE IF NOT EXISTS prisma_contract.contract (core_hash text NOT NULL PRIMARY KEY,
  created_at timestamptz NOT NULL DEFAULT now(), contract_json jsonb NOT NULL)`,
	}
}

// Move returns the statement that takes a space from the marker that was read, if it had one, to another. The space keeps its
// policies and the invariants that it had. If the marker has changed meanwhile, the statement fails: it divides by zero, or
// inserts a duplicate.
func (m Markers) Move(to Marker) string {
	from, exists := m[to.Space]
	invariants := slices.Concat(from.Invariants, to.Invariants)
	slices.SortFunc(invariants, CompareStrings)
	array := "ARRAY[" + sqltext.List(slices.Compact(invariants), Literal) + "]::text[]"
	if !exists {
		return "INSERT INTO prisma_contract.marker (space, core_hash, profile_hash, invariants) VALUES (" +
			sqltext.List([]string{to.Space, to.StorageHash, to.ProfileHash}, Literal) + ", " + array + ")"
	}
	return "WITH moved AS (UPDATE prisma_contract.marker SET core_hash = " + Literal(to.StorageHash) +
		", profile_hash = " + Literal(to.ProfileHash) + ", updated_at = pg_catalog.now(), invariants = " + array +
		" WHERE space = " + Literal(to.Space) + " AND core_hash = " + Literal(from.StorageHash) +
		" RETURNING 1) SELECT 1 / pg_catalog.count(*) FROM moved"
}

// Entry is one row of the ledger.
type Entry struct {
	Space, MigrationName, MigrationHash string
	// From and To are storage hashes.
	From, To string
	// Operations is a JSON array. Contract is the JSON of the contract at To, or empty if it is not to be stored.
	Operations, Contract string
}

// Record returns the statements that store the entry's contract, unless it is there, and add the entry to the ledger.
func (e Entry) Record() (statements []string) {
	if e.Contract != "" {
		statements = append(statements, "INSERT INTO prisma_contract.contract (core_hash, contract_json) VALUES ("+
			Literal(e.To)+", "+Literal(e.Contract)+") ON CONFLICT (core_hash) DO NOTHING")
	}
	values := []string{e.Space, e.MigrationName, e.MigrationHash, e.From, e.To, cmp.Or(e.Operations, "[]")}
	return append(statements, "INSERT INTO prisma_contract.ledger "+
		"(space, migration_name, migration_hash, origin_core_hash, destination_core_hash, operations) VALUES ("+
		sqltext.List(values, Literal)+")")
}

// Literal writes a string that reads the same whatever standard_conforming_strings is.
func Literal(text string) string {
	return sqltext.If(strings.Contains(text, `\`), "E") + sqltext.Quote("'", strings.ReplaceAll(text, `\`, `\\`))
}
