package update_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws/dataapi"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/update"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

func TestTheMarkersPoliciesAreObeyed(t *testing.T) {
	d := at(t, "first")
	record := func(policies string) {
		d.exec(`UPDATE prisma_contract.marker SET meta = '{"policies": ` + policies + `}'`)
	}
	for policies, said := range map[string]string{
		`{"change": ["migrate"]}`:                                             "only migrations may change it",
		`{"dataProtection": {"dataLoss": "data-loss-forbidden"}}`:             "drop column Note.body",
		`{"dataProtection": {"accessWidening": "access-widening-forbidden"}}`: "remove policy note_delete",
	} {
		record(policies)
		err := d.push("edited", toEdited())
		require.ErrorContains(t, err, said)
		assert.Equal(t, failure.Forbidden, failure.From(err).Kind)
		assert.NoError(t, d.push("first", settings.Settings{}), "nothing is to be changed")
	}
	record(`{"freeze": true}`)
	require.ErrorContains(t, d.push("grown", settings.Settings{}), "freeze")
	assert.Equal(t, load(t, "first").Contract.StorageHash, d.marker())

	record(`{"dataProtection": {"dataLoss": "data-loss-forbidden"}}`)
	d.converge("grown", settings.Settings{})
	assert.Contains(t, d.value("SELECT meta FROM prisma_contract.marker"), "data-loss-forbidden")

	record("{}")
	d.exec("INSERT INTO prisma_contract.marker (space, core_hash, profile_hash) VALUES ('audit', 'a', 'b')")
	assert.ErrorContains(t, d.push("first", settings.Settings{}), `extension pack "audit"`)
}

func TestPrismasLockIsHeld(t *testing.T) {
	d := newDatabase(t)
	prisma, ours := pushtest.OpenPostgres(t, d.url), pushtest.OpenPostgres(t, d.url)
	require.NoError(t, prisma.Begin(t.Context()))
	require.NoError(t, prisma.Exec(t.Context(), "SELECT pg_advisory_xact_lock(hashtext('prisma_8.contract.marker'))"))
	dialect, wanted, err := update.New(load(t, "first").Contract, "", 0)
	require.NoError(t, err)
	waited := false
	_, err = push.New(dialect, wanted, push.Options{Status: func(line string) {
		if strings.HasPrefix(line, "waiting for another migration") {
			waited = true
			assert.NoError(t, prisma.Rollback(t.Context()))
		}
	}}).Apply(t.Context(), ours)
	require.NoError(t, err)
	assert.True(t, waited)
}

func TestAURLsSchemaIsRefused(t *testing.T) {
	_, _, err := update.New(load(t, "first").Contract, "tenant", 0)
	assert.ErrorContains(t, err, `the URL names the schema "tenant"`)
}

func TestThroughTheDataAPI(t *testing.T) {
	url := pushtest.Postgres(t).URL
	target := dataapi.Target{
		ClusterARN: "arn:aws:rds:us-east-1:123456789012:cluster:app", SecretARN: "arn:aws:secretsmanager:us-east-1:123456789012:secret:app",
		Database: path.Base(url),
	}
	db, err := dataapi.New(dataapitest.New(t, url, dataapitest.Options{}).Config(), target, dataapi.PostgreSQL).Connect(t.Context())
	require.NoError(t, err)
	defer db.Close(t.Context())
	for _, name := range []string{"everything", "first", "edited"} {
		c := load(t, name).Contract
		// The rest of a contract can be far longer than one call may be.
		c.JSON = `{"padding":"` + strings.Repeat(`a:b\\`, 30000) + `",` + c.JSON[1:]
		dialect, wanted, err := update.New(c, "", 0)
		require.NoError(t, err)
		options := push.Options{AcceptDataLoss: true, Options: plan.Options{Renames: toEdited().Renames}}
		_, err = push.New(dialect, wanted, options).Apply(t.Context(), db)
		require.NoError(t, err)
		again, err := push.New(dialect, wanted, options).Plan(t.Context(), db)
		require.NoError(t, err)
		assert.Empty(t, again.Statements)
		assert.Equal(t, c.StorageHash, database{t, url}.marker())
	}
}

func TestBesideMigrationsAContractIsOnlyCompared(t *testing.T) {
	d, folder := at(t, "first"), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "1_nothing.up.sql"), []byte("SELECT 1"), 0o600))
	given := settings.Settings{DatabaseURL: d.url, MigrationsPath: folder, SchemaPath: filepath.Join(testdata, "grown", "contract.json")}
	require.NoError(t, migrate.Run(t.Context(), false, given, migrate.Options{}).Err())
	assert.Contains(t, migrate.Run(t.Context(), true, given, migrate.Options{}).Drift, "-- to match the schema: add column Note.code INTEGER")
	assert.Equal(t, load(t, "first").Contract.StorageHash, d.marker())
}
