package psl_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

const withSecrets = `// was postgres://app:hunter2@old/db
datasource db {
  provider = "postgresql"
  url = "postgres://app:hunter2@host/db" // or postgres://host/db?password=hunter2
  directUrl = env("hunter2")
  /* shadowDatabaseUrl = "host=x password=hunter2" */
}
model A {
  id  Int    @id
  url String @default("https://a@b/?url=1")
}
`

func TestPortableKeepsTheSchemaAndNoSecret(t *testing.T) {
	portable := psl.Portable([]psl.File{{Name: "/home/me/schema.prisma", Text: "\uFEFF" + strings.ReplaceAll(withSecrets, "\n", "\r\n")}})
	assert.NotRegexp(t, "hunter2|\r|\uFEFF", portable[0].Text)

	want, err := parse(withSecrets)
	require.NoError(t, err)
	got, err := psl.Parse(portable)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestPortableNames(t *testing.T) {
	assert.Equal(t, []psl.File{{Name: "models/a.prisma"}, {Name: "schema.prisma"}},
		psl.Portable([]psl.File{{Name: "/app/models/a.prisma"}, {Name: "/app/schema.prisma"}}))
	assert.Empty(t, psl.Portable(nil))
}

func TestABrokenDatasourceGivesAwayNoSecret(t *testing.T) {
	for _, text := range []string{
		`datasource db {;provider = "mysql";url = "mysql://app:hunter2@host;}`,
		`datasource db {;provider = "mysql";url = mysql://app:hunter2@host;}`,
		`datasource db {;provider = "mysql";url = "mysql://app:;hunter2@host";}`,
		`datasource db {;provider = "mysql";url "hunter2";}`,
		`datasource db {;provider = "mysql";url =;"hunter2";}`,
		`datasource db {;provider = "mysql";url = "hunter2\q";}`,
		`datasource db {;provider = "mysql";URL = "hunter2";}`,
		`datasource db {;provider = "mysql";url = "a";url = "hunter2";}`,
		`datasource db {;provider = "mysql" url = "hunter2";}`,
		`datasource db { provider = "mysql", url = "hunter2" }`,
		`datasource { url = "hunter2" }`,
		`url = "hunter2"`,
		`DATABASE_URL="hunter2"`,
		`postgres://app:hunter2@host/db`,
	} {
		files := []psl.File{{Text: strings.ReplaceAll(text, ";", "\n")}}
		_, err := psl.Parse(files)
		require.Error(t, err, text)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.NotContains(t, psl.Portable(files)[0].Text, "hunter2")
	}
}

func TestHashFollowsOnlyContent(t *testing.T) {
	hash := psl.Hash([]psl.File{{Name: "/a/1.prisma", Text: withSecrets}, {Name: "/a/2.prisma", Text: "// b\n"}})
	assert.Equal(t, hash, psl.Hash([]psl.File{
		{Name: "x.prisma", Text: "\uFEFF// b\r\n"}, {Name: "y.prisma", Text: strings.ReplaceAll(withSecrets, "hunter2", "rotated")},
	}))
	assert.NotEqual(t, hash, psl.Hash([]psl.File{{Text: strings.Replace(withSecrets, "url=1", "url=2", 1)}, {Text: "// b\n"}}))
	// Stored hashes must stay valid: this is the SHA-256 of the hex SHA-256 of no text.
	assert.Equal(t, "cd372fb85148700fa88095e3492d3f9f5beb43e555e5ff26d95f5a6adc36f8e6", psl.Hash([]psl.File{{}}))
}
