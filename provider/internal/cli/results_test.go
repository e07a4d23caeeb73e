package cli

import (
	"encoding/json"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

func TestJSONInPiecesIsTheEncodersOwn(t *testing.T) {
	for _, statements := range [][]string{{}, {""}, {"a[] < \"b\"\n\xff", strings.Repeat("é€😀\u2028", pieceSize)}} {
		summary := migrate.Summary{Status: migrate.Changes, Statements: statements, Warnings: []advice.Text{advice.Plain("[]")}}
		var whole, pieces strings.Builder
		encoder := json.NewEncoder(&whole)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		require.NoError(t, encoder.Encode(summary))
		require.NoError(t, writeJSON(&pieces, summary))
		assert.Equal(t, whole.String(), pieces.String())
	}
}

func TestALargeScriptIsPrintedWithoutACopy(t *testing.T) {
	script := strings.Repeat("INSERT INTO \"t\" VALUES (1);\n", 1<<19)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.NoError(t, writeSQL(io.Discard, []string{script}))
	require.NoError(t, writeJSON(io.Discard, migrate.Summary{Statements: []string{script}}))
	runtime.ReadMemStats(&after)
	assert.Less(t, int(after.TotalAlloc-before.TotalAlloc), len(script))
}
