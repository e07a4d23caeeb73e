package prismaconfig_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismaconfig"
)

func project(t *testing.T, files map[string]string) string {
	root, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	require.NoError(t, os.CopyFS(root, tree))
	return root
}

func summary(c prismaconfig.Config) string {
	show := func(text string, certainty prismaconfig.Certainty) string {
		return cmp.Or(strings.Repeat("?", int(certainty)), filepath.ToSlash(strings.TrimPrefix(text, c.Root+string(filepath.Separator))),
			"-")
	}
	return strings.Join([]string{
		show(c.Schema.Value, c.Schema.Certainty), show(c.Migrations.Value, c.Migrations.Certainty),
		show(strings.Join(c.Tables.Value, ", "), c.Tables.Certainty), show(strings.Join(c.Enums.Value, ", "), c.Enums.Certainty),
	}, " | ")
}

func forms(t testing.TB) *txtar.Archive {
	archive, err := txtar.ParseFile("testdata/forms.txtar")
	require.NoError(t, err)
	return archive
}

func TestForms(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for saved, save := range map[string]func(string) (string, error){
		"plain":   func(text string) (string, error) { return text, nil },
		"windows": func(text string) (string, error) { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), nil },
		"utf-16":  func(text string) (string, error) { return utf16.String(strings.ReplaceAll(text, "\n", "\r")) },
	} {
		files, wanted := map[string]string{}, map[string]string{}
		for _, file := range forms(t).Files {
			if name, found := strings.CutSuffix(file.Name, "/wanted"); found {
				wanted[name] = strings.TrimSpace(string(file.Data))
			}
			var err error
			files[file.Name], err = save(string(file.Data))
			require.NoError(t, err)
		}
		root := project(t, files)
		require.NotEmpty(t, wanted)
		for name, want := range wanted {
			assert.Equal(t, want, summary(prismaconfig.In(filepath.Join(root, name))), "%s, %s", name, saved)
		}
	}
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	doubling := func(first, next string) string {
		text := "const v0 = " + first + ";\n"
		for i := range 64 {
			text += fmt.Sprintf("const v%d = "+next+";\n", i+1, i)
		}
		return text + "export default { schema: v64, tables: { external: v64 } };"
	}
	for text, why := range map[string]string{
		"export default {\n url: postgres://me:hunter2@db\n schema: 'a' }":        "line 2 has a syntax error",
		"export default {};" + strings.Repeat(" ", prismaconfig.MaxSize):          "limit of 64 KiB",
		"export default " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000): "not understood",
		doubling(`"a"`, "v%[2]d + v%[2]d"):                                        "computes it",
		doubling(`["a"]`, "[...v%[2]d, ...v%[2]d]"):                               "computes it",
	} {
		_, err := prismaconfig.In(project(t, map[string]string{"prisma.config.ts": text})).SchemaPath()
		require.ErrorContains(t, err, why)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestWhichConfigGovernsASchema(t *testing.T) {
	root := project(t, map[string]string{
		"prisma.config.ts":          `export default { schema: "packages/db/schema" }`,
		"infra/package.json":        `{}`,
		"packages/db/package.json":  `{}`,
		"packages/old/package.json": `{"prisma": {"schema": "models"}}`,
		"apps/web/package.json":     `{}`,
		"apps/web/prisma.config.ts": `export default {}`,
		"tools/prisma.config.ts":    `export default { schema: "../packages/tooled/schema.prisma" }`,
	})
	for _, c := range []struct{ schema, workDir, config, enclosing string }{
		{"packages/db/schema", "infra", "prisma.config.ts", ""},
		{"packages/db/schema/main.prisma", "infra", "prisma.config.ts", "packages/db/schema"},
		{"packages/old/models/main.prisma", "infra", "", "packages/old/models"},
		{"packages/old/models", ".", "prisma.config.ts", ""},
		{"apps/web/prisma/schema.prisma", ".", "apps/web/prisma.config.ts", ""},
		{"apps/web/second/schema.prisma", "infra", "apps/web/prisma.config.ts", ""},
		{"packages/tooled/schema.prisma", "tools/deploy", "tools/prisma.config.ts", ""},
	} {
		schema, workDir := filepath.Join(root, c.schema), filepath.Join(root, c.workDir)
		assert.Equal(t, c.config, strings.TrimPrefix(prismaconfig.For(schema, workDir).File, root+"/"), c)
		assert.Equal(t, c.enclosing, strings.TrimPrefix(prismaconfig.Enclosing(schema, workDir), root+"/"), c)
	}
}

func TestWhereTheMigrationsAre(t *testing.T) {
	const datasource = "datasource db {\n}\n"
	naming := func(schema string) string { return fmt.Sprintf("export default { schema: %q }", schema) }
	for want, files := range map[string]map[string]string{
		"prisma/migrations":        {"prisma/migrations/x": "", "schema.prisma": "", "migrations/x": ""},
		"migrations":               {"schema.prisma": "", "migrations/x": ""},
		"prisma/schema/migrations": {"prisma/schema/migrations/x": ""},
		"one/migrations":           {"prisma.config.ts": naming("one/a.prisma"), "one/migrations/x": "", "prisma/migrations/x": ""},
		"db/z/migrations": {"prisma.config.ts": naming("db"), "db/a.prisma": "", "db/z/b.prisma": datasource,
			"db/z/migrations/x": ""},
		"five/migrations": {"package.json": `{"prisma": {"schema": "five/schema"}}`, "five/schema/a.prisma": datasource,
			"five/migrations/x": ""},
	} {
		t.Chdir(project(t, files))
		workDir, err := os.Getwd()
		require.NoError(t, err)
		found, err := prismaconfig.In(workDir).MigrationsPath()
		require.NoError(t, err)
		assert.Equal(t, want, filepath.ToSlash(found))
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range forms(f).Files {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "..") && strings.Contains(text, "/") {
			t.Skip("it could import a file outside its folder")
		}
		config := prismaconfig.In(project(t, map[string]string{"prisma.config.ts": text}))
		if config.Unreadable != nil {
			require.NotErrorIs(t, config.Unreadable, fs.ErrNotExist)
			require.NotEqual(t, prismaconfig.Literal, config.Tables.Certainty)
		}
	})
}
