package psl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
