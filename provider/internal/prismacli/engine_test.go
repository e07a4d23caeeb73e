package prismacli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismacli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
)

const (
	given  = "postgresql://me:s3cret@127.0.0.1:1/given"
	schema = "datasource db {\n  provider = \"postgresql\"\n}\nmodel A {\n  id Int @id\n}\n"
	// record keeps what the CLI was given, in the working folder.
	record = `echo "$@" > args; env > env; cat > stdin
while [ "$1" != --schema ]; do shift; done
copy=${2%/prisma*}; echo "$copy" > copy; cp -R "$copy" seen`
)

// inProject makes a folder with the files the working folder.
func inProject(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o700))
	}
	t.Chdir(dir)
	return dir
}

func apply(t *testing.T, o prismacli.Options, url string) (prismacli.Result, error) {
	engine, err := prismacli.New(o)
	if err != nil {
		return prismacli.Result{}, err
	}
	return engine.Apply(t.Context(), url)
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

func TestEachVersionIsPinnedToTheGivenDatabase(t *testing.T) {
	const url = `url = env("DBMIGRATE_PRISMA_URL")`
	for _, c := range []struct{ version, flags, setting, config string }{
		{"5.22.0", "--skip-generate ", url, ""},
		{"6.3.1", "--skip-generate ", url, ""},
		{"6.12.0", "--skip-generate ", url, "earlyAccess"},
		{"6.19.3", "--skip-generate ", url, "tables: user.tables"},
		{"7.10.1", "", "", "datasource: { url: process.env.DBMIGRATE_PRISMA_URL }"},
	} {
		t.Run(c.version, func(t *testing.T) {
			inProject(t, map[string]string{
				"prisma.config.ts": `export default { datasource: { url: env("UNSET") } }`,
				"db/more/a.prisma": "model B {\n  id Int @id @future\n}\n",
				"db/schema.prisma": "\uFEFFdatasource db {\r\n\tprovider = \"cockroachdb\"\r\n\turl = \"postgresql://a:b@other/db\"\r\n" +
					"\tdirectUrl = env(\"DIRECT\")// postgresql://a:b@other/db\r\n}\r\n",
			})
			t.Setenv("DIRECT", "other")
			t.Setenv("DATABASE_URL", "other")
			_, err := apply(t, prismacli.Options{Command: prismatest.Fake(t, c.version, record), SchemaPath: "db", AcceptDataLoss: true}, given)
			require.NoError(t, err)

			staged := strings.TrimSpace(read(t, "copy"))
			want := "db push " + c.flags + "--accept-data-loss --schema " + staged + "/prisma"
			if c.config != "" {
				want += " --config " + staged + "/prisma.config.ts"
				assert.Contains(t, read(t, "seen/prisma.config.ts"), c.config)
			}
			assert.Equal(t, want+"\n", read(t, "args"))
			assert.Equal(t, "datasource db {\n\tprovider = \"cockroachdb\"\n\t"+c.setting+"\n\t// \n}\n", read(t, "seen/prisma/schema.prisma"))
			assert.Contains(t, read(t, "seen/prisma/more/a.prisma"), "@future")
			env := strings.Split(read(t, "env"), "\n")
			for _, name := range []string{"DBMIGRATE_PRISMA_URL", "DATABASE_URL", "DIRECT", "UNSET"} {
				assert.Contains(t, env, name+"="+given)
			}
			assert.NotContains(t, read(t, "env"), "PRISMA_USER_CONSENT")
			assert.Empty(t, read(t, "stdin"))
			assert.NoDirExists(t, staged)
		})
	}
}

func TestDeploysAFolderOfAnyNameWithoutASchema(t *testing.T) {
	inProject(t, map[string]string{
		"history/1_a/migration.sql": "SELECT 1;\r\n", "history/2_b/notes.txt": "", "history/3_c/migration.sql": "",
		"history/migration_lock.toml": `provider = "cockroachdb"`, "migrations/9_other/migration.sql": "", "history/.idea/notes": "",
	})
	command := prismatest.Fake(t, "5.22.0", record+"\nprintf 'migrations/\n  └─ 1_a/\n    └─ migration.sql\n'")
	result, err := apply(t, prismacli.Options{Command: command, MigrationsPath: "history"}, given)
	require.NoError(t, err)
	assert.Equal(t, []string{"1_a"}, result.Migrations)
	assert.Equal(t, "SELECT 1;\r\n", read(t, "seen/prisma/migrations/1_a/migration.sql"))
	assert.DirExists(t, "seen/prisma/migrations/2_b")
	assert.FileExists(t, "seen/prisma/migrations/3_c/migration.sql")
	assert.NoDirExists(t, "seen/prisma/migrations/9_other")
	assert.NoDirExists(t, "seen/prisma/migrations/.idea")
	assert.Equal(t, "datasource db {\n  url = env(\"DBMIGRATE_PRISMA_URL\")\n  provider = \"cockroachdb\"\n}\n",
		read(t, "seen/prisma/schema.prisma"))
}

func TestPathsInTheURLMeanWhatTheyMeanToThatVersion(t *testing.T) {
	for _, c := range [][3]string{
		{"6.19.3", "file:./dev.db?connection_limit=1", "file:DIR/db/dev.db?connection_limit=1"},
		{"7.0.0", "file:dev.db", "file:DIR/dev.db"},
		{"7.0.0", "file:/data/dev.db", "file:/data/dev.db"},
		{"5.0.0", "mysql://h/d?sslcert=ca.pem&a=b", "mysql://h/d?sslcert=DIR/db/ca.pem&a=b"},
	} {
		dir := inProject(t, map[string]string{"db/schema.prisma": schema})
		_, err := apply(t, prismacli.Options{Command: prismatest.Fake(t, c[0], record), SchemaPath: "db/schema.prisma"}, c[1])
		require.NoError(t, err)
		assert.Contains(t, strings.ReplaceAll(read(t, "env"), "%2F", "/"), "DATABASE_URL="+strings.Replace(c[2], "DIR", dir, 1)+"\n")
	}
}

func TestFindsTheCLIAboveTheSchema(t *testing.T) {
	script := read(t, prismatest.Fake(t, "6.0.0", record)[1])
	inProject(t, map[string]string{"app/db/schema.prisma": schema, "app/node_modules/.bin/prisma": script})
	_, err := apply(t, prismacli.Options{SchemaPath: "app/db/schema.prisma"}, given)
	require.NoError(t, err)
	assert.Contains(t, read(t, "args"), "db push --skip-generate --schema")
}

func TestRefusesBeforeAnythingIsPushed(t *testing.T) {
	dir := inProject(t, map[string]string{"npx": "", "pnpm": ""})
	fake := prismatest.Fake(t, "6.19.3", record)
	for _, c := range []struct {
		command    []string
		text, want string
	}{
		{nil, schema, "no Prisma CLI was found"},
		{[]string{"./missing"}, schema, "cannot run the Prisma CLI"},
		{[]string{"true"}, schema, "did not answer --version"},
		{[]string{dir + "/npx", "-y", "prisma"}, schema, "would download"},
		{[]string{dir + "/pnpm", "dlx", "prisma"}, schema, "would download"},
		{[]string{"true", "--config=other.ts"}, schema, "must not have --config"},
		{prismatest.Fake(t, "9.0.0-rc.1", record), schema, "Prisma 9.0 is not supported"},
		{prismatest.Fake(t, "8.0.0", record), schema, "needs a prisma.config.ts"},
		{prismatest.Fake(t, "4.16.2", record), schema, "Prisma 4.16 is not supported"},
		{fake, "model A {\n}\n", "no datasource"},
		{fake, schema + schema, "2 datasource blocks"},
		{fake, "datasource db {\n provider = \"mysql\" url = \"mysql://other\"\n}\n", "schema.prisma:2: cannot tell which database"},
	} {
		_, err := apply(t, prismacli.Options{Command: c.command, SchemaText: c.text}, given)
		assert.ErrorContains(t, err, c.want)
		assert.ErrorContains(t, err, "permanent: ")
		assert.NoFileExists(t, "args")
	}
}
