package source

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

func TestAPayloadOverItsLimitIsGivenUpEarly(t *testing.T) {
	const limit = 64 << 10
	noise := make([]byte, 8<<20)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	require.NoError(t, err)
	source := &Source{Folder: &history.Folder{Migrations: []history.Migration{history.NewMigration("m", string(noise))}}}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	payload := source.Payload(limit)
	runtime.ReadMemStats(&after)
	assert.Greater(t, len(payload), limit)
	assert.Less(t, int(after.TotalAlloc-before.TotalAlloc), len(noise)/2)
}

func TestAStoredSourceKeepsTheSchemaAndNotItsURL(t *testing.T) {
	source, err := Load(settings.Settings{
		SchemaText: "datasource db {\n provider = \"postgresql\"\n url = \"postgres://u:hunter2@h/d\"\n}\nmodel A {\n id Int @id\n}\n",
	})
	require.NoError(t, err)
	opened, err := Open(source.Stored())
	require.NoError(t, err)
	assert.Equal(t, source.Hash(), opened.Hash())
	assert.Equal(t, "A", opened.Schema.Models[0].Name)
	assert.NotContains(t, opened.files[0].Text, "hunter2")

	for stored, want := range map[string]string{"2:abc": "format", source.Stored()[:30]: "damaged"} {
		_, err := Open(stored)
		assert.ErrorContains(t, err, want)
	}
}
