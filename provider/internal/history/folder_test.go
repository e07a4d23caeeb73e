package history_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

func TestRead(t *testing.T) {
	dir := t.TempDir()
	_, err := formats.Read(dir, "")
	require.ErrorContains(t, err, "holds no migration")
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"2_b/migration.sql":   {Data: []byte("caf\xe9")},
		"1_a/migration.sql":   {Data: []byte("hello")},
		".idea/notes":         {},
		"migration_lock.toml": {Data: []byte("\uFEFF# note\r\nprovider = \"postgresql\"\r\n")},
	}))
	read, err := formats.Read(dir, "")
	require.NoError(t, err)
	assert.Equal(t, psl.PostgreSQL, read.Provider)
	require.Len(t, read.Migrations, 2)
	assert.Equal(t, "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824", read.Migrations[0].Checksum)

	var encoded bytes.Buffer
	require.NoError(t, read.WriteJSON(&encoded))
	var decoded history.Folder
	require.NoError(t, json.Unmarshal(encoded.Bytes(), &decoded))
	assert.Equal(t, *read, decoded)

	require.NoError(t, os.Mkdir(filepath.Join(dir, "3_c"), 0o750))
	_, err = formats.Read(dir, "")
	requireCode(t, err, "P3015", "3_c")
}

func TestReadSortsAsPrismaDoes(t *testing.T) {
	wanted := []string{"1_a", "1-a", "1.a", "10_b", "20240101_fix", "20240101120000_x", "3_a", "3_a_b", "3_a2", "3_ab", "3_Z"}
	dir, files := t.TempDir(), fstest.MapFS{}
	for _, name := range wanted {
		files[name+"/migration.sql"] = &fstest.MapFile{}
	}
	require.NoError(t, os.CopyFS(dir, files))
	read, err := formats.Read(dir, "")
	require.NoError(t, err)
	var names []string
	for _, m := range read.Migrations {
		names = append(names, m.Name)
	}
	assert.Equal(t, wanted, names)
}

func TestHashIsOfContent(t *testing.T) {
	assert.Equal(t, folder("a\nb").Hash(), folder("\uFEFFa\r\nb").Outline().Hash())
	assert.NotEqual(t, folder("a\nb").Hash(), folder("a\nc").Hash())
}

func TestEstimate(t *testing.T) {
	d, err := formats.NewDeploy(postgres.Dialect{}, folder("a\r\n", "b", "c;"), history.Options{}, formats.Settings{})
	require.NoError(t, err)
	assert.Equal(t, []string{"m1", "m2", "m3"}, d.Estimate(nil).Migrations)
	result := d.Estimate(folder("a\n", "other").Outline())
	assert.Equal(t, []string{"-- m3\nc"}, result.Statements)
	assert.Len(t, result.Warnings, 1)

	_, err = formats.NewDeploy(postgres.Dialect{}, folder("a"), history.Options{Baseline: "m2"}, formats.Settings{})
	requireCode(t, err, "P3017", "m2")
}
