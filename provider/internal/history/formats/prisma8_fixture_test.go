package formats_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/operation"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/prisma8test"
)

// blog is the folder that Prisma wrote, without some of its migrations.
func blog(t *testing.T, without ...string) files {
	folder := files{}
	migrations, err := fs.Sub(prisma8test.Sample(), "migrations")
	require.NoError(t, err)
	require.NoError(t, fs.WalkDir(migrations, ".", func(name string, entry fs.DirEntry, err error) error {
		if text, _ := fs.ReadFile(migrations, name); !entry.IsDir() {
			folder[name] = string(text)
		}
		return err
	}))
	for _, name := range without {
		delete(folder, name+"/migration.json")
		delete(folder, name+"/ops.json")
	}
	return folder
}

type object = map[string]any

func steps(sql string, params ...any) []object {
	return []object{{"description": "the step", "sql": sql, "params": params}}
}

// op is an operation of one step. more has further fields.
func op(sql string, more ...object) object {
	fields := object{"id": "raw", "label": "Raw", "operationClass": "additive", "target": object{"id": "postgres"}, "execute": steps(sql)}
	for _, other := range more {
		maps.Copy(fields, other)
	}
	return fields
}

// edge is a migration between two made-up contracts that have no tables. It is named as in 1_empty_a, and the number is its age.
func edge(t *testing.T, name string, operations ...object) files {
	parts := strings.Split(name, "_")
	text, err := json.Marshal(append([]object{}, operations...))
	require.NoError(t, err)
	// A test may want operations that are refused.
	parsed, _ := operation.Parse(string(text))
	manifest := object{"from": parts[1], "to": parts[2], "createdAt": parts[0], "providedInvariants": []any{}}
	for _, invariant := range operation.Invariants(parsed) {
		manifest["providedInvariants"] = []any{invariant}
	}
	var decoded any
	require.NoError(t, json.Unmarshal(text, &decoded))
	manifest["migrationHash"] = marker.MigrationHash(manifest, decoded)
	return files{
		"app/" + name + "/migration.json": marker.Canonical(manifest), "app/" + name + "/ops.json": string(text),
		"snapshots/" + parts[2] + "/contract.json": fmt.Sprintf(
			`{"schemaVersion": "1", "target": "postgres", "profileHash": "p", "storage": {"storageHash": %q}}`, parts[2]),
	}
}

func (f *fixture) marker() string {
	return f.values("SELECT core_hash, invariants FROM prisma_contract.marker WHERE space = 'app'")
}

func (f *fixture) setPolicies(policies string) {
	f.Query(f.t, `UPDATE prisma_contract.marker SET meta = '{"policies": `+policies+"}'")
}
