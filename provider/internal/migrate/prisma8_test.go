package migrate_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/prisma8test"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

func applyLoaded(t *testing.T, given settings.Settings, seen *reporter) (migrate.Outcome, error) {
	loaded, err := source.Load(given)
	require.NoError(t, err)
	m, err := migrate.New(given, loaded, migrate.Options{Reporter: seen})
	require.NoError(t, err)
	return m.Apply(t.Context())
}

// coldStart has the database wake at the first failure. The wait lasts an hour, so only a probe can get the work done.
func coldStart(t *testing.T, url string) (settings.Settings, *reporter) {
	proxy := dbtest.NewProxy(t, url)
	proxy.Sleep(dbtest.Refuse)
	given := settings.Settings{DatabaseURL: proxy.URL, Retry: settings.Retry{InitialDelay: "1h", MaxDelay: "1h", Budget: "9h"}}
	return given, &reporter{onStatus: func(line string) {
		if strings.HasPrefix(line, "P1001") {
			proxy.Wake()
		}
	}}
}

// dumpWithoutTimes has the rows too, and so the marker, the ledger and the contracts.
func dumpWithoutTimes(t *testing.T, url string) string {
	dump, err := exec.CommandContext(t.Context(), filepath.Join(dbtest.Postgres(t).Bin, "pg_dump"), url).CombinedOutput()
	require.NoError(t, err, string(dump))
	return regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:[\d:.+-]+|\\(un)?restrict \w+`).ReplaceAllString(string(dump), "")
}

func TestAPrisma8FolderIsDeployedAsPrismaDoesAndEitherTakesOver(t *testing.T) {
	t.Parallel()
	p := prisma8test.NewSample(t)
	manifest, err := os.ReadFile(p.Path("migrations/" + prisma8test.Init + "/migration.json"))
	require.NoError(t, err)
	halfway := regexp.MustCompile(`"to": ("\w+")`).FindSubmatch(manifest)[1]
	p.Write("migrations/app/refs/halfway.json", `{"invariants": [], "hash": `+string(halfway)+"}")

	prisma := func(url string, toHalfway bool) {
		if toHalfway {
			p.Run(url, "db", "migrate", "--to", "halfway")
		} else {
			p.Run(url, "db", "migrate")
		}
	}
	ours := func(url string, toHalfway bool) {
		given, seen := coldStart(t, url)
		if given.MigrationsPath = p.Path("migrations"); toHalfway {
			given.MigrationsPath = p.Path("migrations/app/refs/halfway.json")
		}
		outcome, err := applyLoaded(t, given, seen)
		require.NoError(t, err)
		assert.Equal(t, 2, outcome.Record.Count)
	}
	// With a row, the backfill has work to do. Without one it is skipped, which the ledger records.
	deploy := func(rows string, first, second func(string, bool)) string {
		url := dbtest.Postgres(t).NewDatabase(t)
		if first != nil {
			first(url, true)
			dbtest.Exec(t, url, rows)
		}
		second(url, false)
		return url
	}
	const row = `INSERT INTO "User" (id, email, nick) VALUES (1, 'a@example.com', 'a')`
	wanted := dumpWithoutTimes(t, deploy(row, prisma, prisma))
	assert.Contains(t, wanted, "O'Hara")
	assert.Equal(t, wanted, dumpWithoutTimes(t, deploy(row, ours, prisma)))
	assert.Equal(t, wanted, dumpWithoutTimes(t, deploy(row, prisma, ours)))

	whole := deploy("", nil, ours)
	p.Run(whole, "db", "verify")
	wanted = dumpWithoutTimes(t, deploy("", nil, prisma))
	assert.Contains(t, wanted, "postcheck_pre_satisfied")
	assert.Equal(t, wanted, dumpWithoutTimes(t, whole))
}

func TestAContractBesideAPrisma8FolderIsItsTarget(t *testing.T) {
	t.Parallel()
	dir, url := t.TempDir(), dbtest.Postgres(t).NewDatabase(t)
	require.NoError(t, os.CopyFS(dir, prisma8test.Sample()))
	var manifest struct{ To string }
	text, err := os.ReadFile(filepath.Join(dir, "migrations", prisma8test.Init, "migration.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &manifest))
	for _, step := range [][]string{
		{"migrations/snapshots/" + manifest.To + "/contract.json", prisma8test.Extension, prisma8test.Init},
		{"contract.json", prisma8test.Names, prisma8test.Tags},
	} {
		seen := &reporter{}
		given := settings.Settings{DatabaseURL: url, MigrationsPath: filepath.Join(dir, "migrations"), SchemaPath: filepath.Join(dir, step[0])}
		outcome, err := applyLoaded(t, given, seen)
		require.NoError(t, err)
		assert.Equal(t, step[1:], outcome.Migrations)
		assert.NotContains(t, strings.Join(seen.warnings, " "), "schema")
	}
}

func TestRealPrisma8MigratesThroughAColdStart(t *testing.T) {
	t.Parallel()
	p, server := prisma8test.NewSample(t), dbtest.Postgres(t)
	url := server.NewDatabase(t)
	given, seen := coldStart(t, url)
	given.Engine, given.PrismaCommand, given.MigrationsPath = settings.EnginePrisma, p.Command, p.Path("migrations")
	outcome, err := applyLoaded(t, given, seen)
	require.NoError(t, err)
	assert.Equal(t, 2, outcome.Record.Count)
	assert.Equal(t, []string{prisma8test.Extension, prisma8test.Init, prisma8test.Names, prisma8test.Tags}, outcome.Migrations)
	assert.NoDirExists(t, p.Path("migrations/app/refs"))
}

func TestRealPrisma8UpdatesAndRefusesALoss(t *testing.T) {
	t.Parallel()
	p, server := prisma8test.New(t), dbtest.Postgres(t)
	url := server.URL(server.NewName())
	given := settings.Settings{
		Engine: settings.EnginePrisma, PrismaCommand: p.Command, DatabaseURL: url, SchemaPath: p.Path("prisma.config.ts"),
	}
	p.Write("contract.prisma", "// use prisma-8\nmodel User {\n id Int @id\n name String\n}\n")
	_, err := applyLoaded(t, given, &reporter{})
	require.NoError(t, err, "the database %s is created", path.Base(url))
	assert.NoFileExists(t, p.Path("contract.json"))
	assert.NoDirExists(t, p.Path("migrations"))

	// Under this policy, Prisma itself would not ask.
	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'Ada');
		UPDATE prisma_contract.marker SET meta = '{"policies": {"dataProtection": {"dataLoss": "data-loss-permitted"}}}'`)
	p.Write("contract.prisma", "// use prisma-8\nmodel User {\n id Int @id\n}\n")
	p.Run("", "contract", "emit")
	given.SchemaPath = p.Path("contract.json")
	outcome, err := applyLoaded(t, given, &reporter{})
	require.ErrorContains(t, err, "User.name")
	assert.Equal(t, failure.Forbidden, outcome.Record.LastErrorKind)
	assert.Equal(t, [][]string{{"1", "Ada"}}, dbtest.Query(t, url, `TABLE "User"`))

	dbtest.Exec(t, url, "UPDATE prisma_contract.marker SET meta = '{}'")
	given.AcceptDataLoss = true
	_, err = applyLoaded(t, given, &reporter{})
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"1"}}, dbtest.Query(t, url, `TABLE "User"`))
}
