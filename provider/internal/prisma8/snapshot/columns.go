package snapshot

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// column is a row for differencesQuery. An empty schema is the connection's, and an empty type is not compared.
type column struct {
	Schema   string `json:"nsp"`
	Table    string `json:"rel"`
	Name     string `json:"att"`
	Type     string `json:"typ"`
	Nullable bool   `json:"nullable"`
}

// plainTypes are the data types that have the same name in a contract and in pg_type.
const plainTypes = "bool bytea date float4 float8 int2 int4 int8 json jsonb numeric text timestamp timestamptz uuid varchar"

func newColumn(schema, table, name, dataType string, nullable bool) column {
	c := column{Schema: schema, Table: table, Name: name, Nullable: nullable}
	// Release candidates spelled it with underscores.
	if schema == "unbound" || schema == "__unbound__" {
		c.Schema = ""
	}
	if own, builtIn := strings.CutPrefix(dataType, "pg/"); builtIn && slices.Contains(strings.Fields(plainTypes), own) {
		c.Type = own
	}
	return c
}

const differencesQuery = `SELECT DISTINCT CASE WHEN c.oid IS NULL THEN 'table ' || rel || ' is missing'
  ELSE 'column ' || rel || '.' || att || CASE WHEN a.attname IS NULL THEN ' is missing'
    WHEN a.attnotnull <> nullable THEN ' is not of the type ' || typ
    WHEN nullable THEN ' is NOT NULL' ELSE ' allows NULL' END END
FROM pg_catalog.json_to_recordset(COLUMNS) AS wanted (nsp name, rel name, att name, typ text, nullable bool)
LEFT JOIN pg_catalog.pg_namespace n ON n.nspname = coalesce(nullif(nsp, ''), pg_catalog.current_schema())
LEFT JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = rel
LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attname = att AND NOT a.attisdropped
LEFT JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
WHERE a.attname IS NULL OR a.attnotnull = nullable OR typ <> '' AND t.typname NOT IN (typ, '_' || typ) ORDER BY 1`

// Differences lists the contract's tables and columns that the database lacks, or has with another type or nullability.
func (s *Snapshot) Differences(ctx context.Context, db session.Session) ([]string, error) {
	if len(s.columns) == 0 {
		return nil, nil
	}
	columns, err := json.Marshal(s.columns)
	if err != nil {
		return nil, err
	}
	results, err := db.Query(ctx, strings.Replace(differencesQuery, "COLUMNS", marker.Literal(string(columns)), 1))
	if err != nil {
		return nil, err
	}
	return results[0].Values(), nil
}
