package update

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/contract"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

var controlTables = []string{"contract", "ledger", "marker"}

const (
	tablesQuery = `SELECT c.relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = 'prisma_contract' AND c.relname IN ('contract', 'ledger', 'marker') ORDER BY 1`

	missingRolesQuery = `SELECT name FROM unnest(ARRAY[%s]::text[]) name
WHERE name <> 'public' AND NOT EXISTS (SELECT FROM pg_roles WHERE rolname = name) ORDER BY 1`

	// previousQuery reads the contract that the marker names, unless that has the hash in %s. It gives a short row for each table,
	// since the Data API limits a row's size.
	previousQuery = `SELECT replace(space.key, '__unbound__', 'public'), t.key,
  (jsonb_path_query_array(t.value, '$.indexes[*]') || jsonb_path_query_array(t.value, '$.checks[*]')
    || jsonb_path_query_array(space.value, '$.entries.policy.* ? (@.tableName == $t)', jsonb_build_object('t', t.key)))::text,
  (t.value -> 'foreignKeys')::text
FROM prisma_contract.marker m JOIN prisma_contract.contract c USING (core_hash),
  jsonb_each(c.contract_json #> '{storage,namespaces}') space, jsonb_each(space.value #> '{entries,table}') t
WHERE m.space = 'app' AND core_hash <> %s ORDER BY 1, 2`
)

// record is what a database says of its own past. It is the Details of a live catalog.
type record struct {
	// tables are the control tables that exist.
	tables  []string
	markers marker.Markers
	// previous has the tables of the contract that the database is at, if that is another one and the database has kept it.
	previous     map[catalog.Name]previousTable
	missingRoles []string
}

type previousTable struct {
	Namespace, Name string
	// Members are its indexes, checks and policies.
	Members     []member
	ForeignKeys []struct {
		Name, OnDelete, OnUpdate string
		Source                   struct{ Columns []string }
	}
}

type member struct{ Name, Expression, Where, Using, WithCheck string }

func recordOf(p *plan.Plan) record {
	found, _ := p.Live.Details.(record)
	return found
}

func readRecord(ctx context.Context, db session.Session, c *contract.Contract) (found record, err error) {
	results, err := db.Query(ctx, tablesQuery, fmt.Sprintf(missingRolesQuery, sqltext.List(c.Roles(), marker.Literal)))
	if err != nil {
		return found, err
	}
	if found.tables, found.missingRoles = results[0].Values(), results[1].Values(); !slices.Contains(found.tables, "marker") {
		return found, nil
	}
	found.markers, found.previous = marker.Markers{}, map[catalog.Name]previousTable{}
	reads := []session.Read{session.Into(marker.Query, func(m marker.Marker) error {
		found.markers[m.Space] = m
		return nil
	})}
	if slices.Contains(found.tables, "contract") {
		reads = append(reads, session.Into(fmt.Sprintf(previousQuery, marker.Literal(c.StorageHash)), func(t previousTable) error {
			found.previous[catalog.Name{Namespace: t.Namespace, Name: t.Name}] = t
			return nil
		}))
	}
	return found, session.ReadAll(ctx, db, reads...)
}
