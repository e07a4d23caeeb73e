//go:build peers

package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestEitherToolTakesOverFromTheOther is run by `make test-peers`.
func TestEitherToolTakesOverFromTheOther(t *testing.T) {
	tools, server := peerTools(t), dbtest.Postgres(t)
	for _, p := range peers {
		t.Run(p.title, func(t *testing.T) {
			half, all := p.folder(t, 3), p.folder(t, 6)
			after := func(commands ...program) []string {
				url := server.NewDatabase(t)
				for _, command := range commands {
					_, err := command.try(url)
					require.NoError(t, err)
				}
				dump, err := program{"sh", "-c", `"$0" --schema-only --dbname "$DATABASE_URL"`, filepath.Join(server.Bin, "pg_dump")}.try(url)
				require.NoError(t, err)
				lines := slices.DeleteFunc(strings.Split(dump, "\n"), func(line string) bool { return strings.HasPrefix(line, `\`) })
				return append(lines, fmt.Sprint(dbtest.Query(t, url, p.history)))
			}
			theirs := after(p.command(tools, all))
			assert.Equal(t, theirs, after(deployFrom(half), p.command(tools, all)))
			assert.Equal(t, theirs, after(p.command(tools, half), deployFrom(all)))
		})
	}
}
