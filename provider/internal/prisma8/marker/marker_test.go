package marker_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/prisma8test"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestWritesJSONAsJavaScriptDoes(t *testing.T) {
	var value any
	text := `{"b":[1.0,-0,1e21,1e-7,12345678901234567890],"10":"<\u2028\u0001\n\"","9":null,"09":{},"\uff5e":1,"\ud83d\ude00":true}`
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	assert.Equal(t, `{"9":null,"10":"<`+"\u2028"+`\u0001\n\"","09":{},"b":[1,0,1e+21,1e-7,12345678901234567000],"😀":true,"～":1}`,
		marker.Canonical(value))
}

func TestHashesAsPrismaDoes(t *testing.T) {
	p := prisma8test.New(t)
	p.Write("contract.prisma",
		"// use prisma-8\nmodel User {\n id Int @id\n on Boolean @default(false)\n b String? @unique\n @@index([on])\n}\n")
	p.Run("", "contract", "emit")
	p.Run("", "migration", "plan", "--name", "init")
	read := func(pattern string, value any) {
		names, _ := filepath.Glob(p.Path(pattern))
		require.Len(t, names, 1)
		text, err := os.ReadFile(names[0])
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, value))
	}
	var contract, manifest map[string]any
	var operations any
	read("contract.json", &contract)
	read("migrations/app/*/migration.json", &manifest)
	read("migrations/app/*/ops.json", &operations)
	assert.Equal(t, manifest["to"], marker.StorageHash(contract))
	assert.Equal(t, manifest["migrationHash"], marker.MigrationHash(manifest, operations))
}

func TestMovesAMarkerOnlyFromWhereItWasRead(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	read := func() marker.Markers {
		markers, err := marker.Scan(dbtest.Query(t, url, marker.Query))
		require.NoError(t, err)
		return markers
	}
	assert.Equal(t, strconv.FormatInt(marker.LockKey, 10), dbtest.Query(t, url, "SELECT hashtext('prisma_8.contract.marker')")[0][0])
	dbtest.Exec(t, url, marker.CreateSchema+";"+strings.Join(marker.CreateTables(), ";"))
	dbtest.Exec(t, url, read().Move(marker.Marker{Space: "app", StorageHash: "a", ProfileHash: "p", Invariants: []string{`it's\`}}))
	dbtest.Exec(t, url, `UPDATE prisma_contract.marker SET meta = '{"policies": {"change": ["migrate"]}}'`)

	move := read().Move(marker.Marker{Space: "app", StorageHash: "b", ProfileHash: "p", Invariants: []string{"filled"}})
	dbtest.Exec(t, url, move)
	assert.Equal(t, "b", read().Hash("app"))
	assert.Equal(t, []string{"filled", `it's\`}, read()["app"].Invariants)
	policies, err := read().Policies()
	require.NoError(t, err)
	assert.True(t, policies.Allows(marker.Migrate))
	assert.False(t, policies.Allows(marker.Reconcile))
	assert.False(t, policies.ForbidsDataLoss())

	_, err = dbtest.Run(t.Context(), url, move)
	assert.ErrorContains(t, err, "division by zero")
}

func TestRefusesPoliciesThatItDoesNotKnow(t *testing.T) {
	for _, text := range []string{`{"change":[]}`, `{"change":["wish"]}`, `{"window":1}`, `{"dataProtection":{"dataLoss":"no"}}`, `[]`} {
		_, err := marker.Markers{"app": {RecordedPolicies: text}}.Policies()
		assert.ErrorContains(t, err, "cannot be read", text)
	}
}
