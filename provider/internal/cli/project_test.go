package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

const (
	shopSchema = "datasource db {\n provider = \"postgresql\"\n}\nmodel Shop {\n id Int @id\n}\n"
	fragment   = "model Order {\n id Int @id\n @@map(\"orders\")\n}\nenum Size {\n small\n}\n"
)

// project makes the working folder a project with those files, and returns a function that lists its database's tables and enums.
func project(t *testing.T, setup string, files map[string]string) func() string {
	url := dbtest.Postgres(t).NewDatabase(t)
	t.Setenv("DATABASE_URL", url)
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	if setup != "" {
		dbtest.Exec(t, url, setup)
	}
	return func() string {
		return dbtest.Query(t, url, `SELECT coalesce(string_agg(typname, ' ' ORDER BY typname), '') FROM pg_type
			WHERE typnamespace = 'public'::regnamespace AND typtype IN ('c', 'e')`)[0][0]
	}
}

func TestTheConfigNamesTheSchemaAndWhatIsExternal(t *testing.T) {
	objects := project(t, `CREATE TABLE inbox (n int); CREATE TYPE mood AS ENUM ('a'); CREATE TABLE stale (n int)`, map[string]string{
		"prisma.config.ts": `export default { schema: "db", tables: { external: ["public.inbox"] }, enums: { external: ["public.mood"] },
			datasource: { url: secret() } };`,
		"db/main.prisma": shopSchema, "db/more/orders.prisma": fragment, "prisma/schema.prisma": "not this one", "infra/package.json": "{}",
	})
	run(t, 0, "push")
	assert.Equal(t, "Shop Size inbox mood orders", objects())
	t.Chdir("infra")
	run(t, 0, "plan", "--schema", "../db")
	run(t, 0, "plan", "--schema", "../prisma.config.ts")
	run(t, 0, "plan", "--schema-text", shopSchema+fragment)
}

func TestTheConfigNamesTheMigrations(t *testing.T) {
	objects := project(t, "", map[string]string{
		".config/prisma.mjs":      `export default { migrations: { path: "../steps" }, tables: { external: computed() } };`,
		"steps/1_a/migration.sql": "CREATE TABLE a ();", "prisma/migrations/1_b/migration.sql": "CREATE TABLE b ();",
	})
	run(t, 0, "deploy")
	assert.Equal(t, "_prisma_migrations a", objects())
	run(t, 0, "plan", "--migrations", ".config/prisma.mjs")
	run(t, 2, "plan", "--migrations", "prisma/migrations")
}

func TestEachComputedSettingNamesItsFlag(t *testing.T) {
	objects := project(t, `CREATE TABLE inbox (n int); CREATE TABLE unlisted (n int); CREATE TYPE mood AS ENUM ('a')`, map[string]string{
		"prisma.config.ts": `export default { schema: a(), migrations: { path: b() },
			tables: { external: c() }, enums: { external: d() } };`,
		"prisma/schema.prisma": shopSchema,
	})
	_, said := run(t, 1, "deploy")
	assert.Regexp(t, `(?s)migrations\.path is not known.*prisma\.config\.ts.*--migrations`, said)
	args := []string{"push", "--accept-data-loss"}
	for _, next := range [][]string{{"--schema", "prisma"}, {"--ignore-tables", "inbox"}, {"--ignore-enums", "mood"}} {
		_, said = run(t, 1, args...)
		assert.Contains(t, said, next[0])
		args = append(args, next...)
	}
	// The flag's list may be older than the config's.
	_, said = run(t, 3, args...)
	assert.Contains(t, said, `--ignore-tables "unlisted"`)
	assert.Equal(t, "inbox mood unlisted", objects())
	run(t, 0, append(args, "--accept-data-loss-for", "unlisted")...)
	assert.Equal(t, "Shop inbox mood", objects())
}

func TestAConfigThatCannotBeFollowedStopsOnlyADrop(t *testing.T) {
	objects := project(t, `CREATE TABLE inbox (n int); CREATE TYPE mood AS ENUM ('a')`, map[string]string{
		"prisma.config.ts":     `import base from "@shop/prisma"; export default { ...base, schema: "prisma" };`,
		"prisma/schema.prisma": shopSchema,
	})
	_, said := run(t, 3, "push", "--accept-data-loss")
	assert.Regexp(t, `(?s)drop table inbox: tables\.external is not known.*drop enum mood: enums\.external`, said)
	_, said = run(t, 0, "push", "--keep-removed")
	assert.Contains(t, said, "warning: Prisma's setting tables.external is not known")
	assert.Equal(t, "Shop inbox mood", objects())
}

func TestPartOfASchemaDropsNothingOfTheRest(t *testing.T) {
	for name, c := range map[string]struct{ main, config, text string }{
		"no config":    {"db/main.prisma", "README.md", ""},
		"config":       {"db/base/main.prisma", "prisma.config.js", `module.exports = { schema: "db" };`},
		"package.json": {"db/base/main.prisma", "package.json", `{"prisma": {"schema": "db"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			objects := project(t, "", map[string]string{c.main: shopSchema, "db/models/orders.prisma": fragment, c.config: c.text})
			run(t, 0, "push", "--schema", c.main)
			run(t, 0, "push", "--schema", "db")
			_, said := run(t, 3, "push", "--schema", c.main, "--accept-data-loss")
			assert.Regexp(t, `(?s)table orders: db/models/orders.prisma declares it.*enum Size.*folder as --schema`, said)
			_, said = run(t, 1, "push", "--schema", c.main, "--engine", "prisma")
			assert.Contains(t, said, "only part of the schema")
			assert.Equal(t, "Shop Size orders", objects())
			run(t, 0, "push", "--schema", c.main, "--accept-data-loss-for", "orders,public.Size")
			assert.Equal(t, "Shop", objects())
		})
	}
}

func TestOtherSchemasNearbyStopNoDrop(t *testing.T) {
	objects := project(t, "CREATE TABLE orders (n int)", map[string]string{
		"schema.prisma": shopSchema, "previous.prisma": shopSchema + fragment, "parts/shop.prisma": "model Shop {\n}\n",
		"reports/schema.prisma": shopSchema, "reports/orders.prisma": fragment, "node_modules/a/orders.prisma": fragment,
	})
	run(t, 0, "push")
	assert.Equal(t, "Shop", objects())
}

func TestAnExternalTableOfSQLiteMayHaveAPrefix(t *testing.T) {
	const datasource = "datasource db {\n provider = \"sqlite\"\n}\n"
	project(t, "", map[string]string{"schema.prisma": datasource})
	run(t, 0, "push", "--url", "file:a.db", "--schema-text", datasource+"model inbox {\n id Int @id\n}\n")
	run(t, 2, "plan", "--url", "file:a.db")
	require.NoError(t, os.WriteFile("prisma.config.ts", []byte(`export default { tables: { external: ["shop.inbox"] } };`), 0o600))
	run(t, 0, "plan", "--url", "file:a.db")
}
