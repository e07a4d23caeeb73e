package migrate

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

func TestAParcelOverItsLimitIsGivenUpEarly(t *testing.T) {
	const limit = 64 << 10
	noise := make([]byte, 8<<20)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	require.NoError(t, err)
	source := &Source{folder: &history.Folder{Migrations: []history.Migration{history.NewMigration("m", string(noise))}}}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	parcel := source.parcel(limit)
	runtime.ReadMemStats(&after)
	assert.Greater(t, len(parcel), limit)
	assert.Less(t, int(after.TotalAlloc-before.TotalAlloc), len(noise)/2)
}
