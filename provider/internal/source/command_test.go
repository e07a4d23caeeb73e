package source

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

func TestEveryFileOfACommandCountsExceptWhatToolsWrite(t *testing.T) {
	hash := func(changed map[string]string) string {
		files := map[string]string{"env.py": "a\nb\n", "App/App.csproj": "", "1/migration.sql": "not ' SQL", "seed.bin": "\xff\x00"}
		maps.Copy(files, changed)
		folder, tree := t.TempDir(), fstest.MapFS{}
		for name, text := range files {
			tree[name] = &fstest.MapFile{Data: []byte(text)}
		}
		require.NoError(t, os.CopyFS(folder, tree))
		loaded, err := Load(settings.Settings{Engine: settings.EngineCommand, MigrationsPath: folder})
		require.NoError(t, err)
		assert.Empty(t, loaded.Stored())
		return loaded.Hash()
	}
	first := hash(nil)
	assert.Equal(t, first, hash(map[string]string{
		"env.py": "\ufeffa\r\nb\r\n", "__pycache__/env.pyc": "x", "App/obj/a.json": "x", "App/bin/a.dll": "x", "node_modules/a/a.js": "x",
		"env/pyvenv.cfg": "", "env/lib/a.py": "x", "dev.sqlite3": "x", "dev.db-wal": "x",
	}))
	for name, text := range map[string]string{
		"env.py": "ab\n", "seed.bin": "\xfe\x00", "bin/migrate": "", ".env": "", "App/Migrations/a.cs": strings.Repeat("x", 1<<16),
	} {
		assert.NotEqual(t, first, hash(map[string]string{name: text}), name)
	}
}

func TestACommandsPathIsOptionalAndMayBeAFile(t *testing.T) {
	given := settings.Settings{Engine: settings.EngineCommand}
	none, err := Load(given)
	require.NoError(t, err)
	given.MigrationsPath = filepath.Join(t.TempDir(), "prisma.config.ts")
	_, err = Load(given)
	require.ErrorContains(t, err, "cannot read")
	assert.Same(t, input.MigrationsPath, InputAtFault(err, given))
	require.NoError(t, os.WriteFile(given.MigrationsPath, []byte("not a config"), 0o600))
	one, err := Load(given)
	require.NoError(t, err)
	assert.NotEqual(t, none.Hash(), one.Hash())
}
