package psl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return folder
}

func TestReadSearchesFoldersAndLinks(t *testing.T) {
	folder := folderWith(t, map[string]string{"z.prisma": "\uFEFFz", "a/b.prisma": "\xff\xfeb\x00", "a/migration.sql": "no"})
	require.NoError(t, os.Symlink(folderWith(t, map[string]string{"c.prisma": "c"}), filepath.Join(folder, "linked")))
	require.NoError(t, os.Symlink(folder, filepath.Join(folder, "a", "loop")))
	require.NoError(t, os.Symlink("nowhere", filepath.Join(folder, "dangling")))

	files, err := psl.Read(folder)
	require.NoError(t, err)
	assert.Equal(t, []psl.File{
		{Name: filepath.Join(folder, "a/b.prisma"), Text: "b"},
		{Name: filepath.Join(folder, "linked/c.prisma"), Text: "c"},
		{Name: filepath.Join(folder, "z.prisma"), Text: "z"},
	}, files)

	one, err := psl.Read(files[2].Name)
	require.NoError(t, err)
	assert.Equal(t, files[2:], one)
}

func TestReadRefuses(t *testing.T) {
	folder := folderWith(t, map[string]string{"none/a.sql": "", "big/a.prisma": "a", "big/b.prisma": "", "broken/a.prisma": ""})
	require.NoError(t, os.Truncate(filepath.Join(folder, "big/b.prisma"), psl.MaxSize))
	require.NoError(t, os.Symlink("nowhere", filepath.Join(folder, "broken/b.prisma")))
	for name, want := range map[string]string{
		"missing": "cannot read the schema",
		"broken":  "cannot read the schema",
		"none":    "holds no .prisma file",
		"big":     "limit of 32 MiB",
	} {
		_, err := psl.Read(filepath.Join(folder, name))
		require.ErrorContains(t, err, want)
	}
}

func TestEncodingsAndLineEndsMakeNoDifference(t *testing.T) {
	const clean = "datasource db {\n provider = \"postgresql\" // 🐘\n}\nmodel A {\n id String @id @default(\"Zoë 😀\")\n}\n"
	wanted := []psl.File{{Text: clean}}
	for _, encoder := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			saved, err := encoder.NewEncoder().String(strings.ReplaceAll(clean, "\n", end))
			require.NoError(t, err)
			files, err := psl.Read(folderWith(t, map[string]string{"a.prisma": saved}))
			require.NoError(t, err)
			schema, err := psl.Parse(files)
			require.NoError(t, err)
			assert.Equal(t, []string{"Zoë 😀"}, schema.Models[0].Fields[0].Default.Values)
			assert.Equal(t, psl.Hash(wanted), psl.Hash(files))
		}
	}
}
