package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

const largeScript = 100_000_000

func deploying(b *testing.B, scripts ...string) program {
	dir := b.TempDir()
	for i, script := range scripts {
		folder := filepath.Join(dir, fmt.Sprintf("%05d", i))
		require.NoError(b, os.Mkdir(folder, 0o750))
		require.NoError(b, os.WriteFile(filepath.Join(folder, "migration.sql"), []byte(script), 0o600))
	}
	return program{dbmigrate, "deploy", "--json", "--migrations", dir}
}

func BenchmarkScripts(b *testing.B) {
	server := dbtest.Postgres(b)
	heading("Scripts", "Work", "Result")
	var few, many samples
	oneLiners := func(count int) program { return deploying(b, slices.Repeat([]string{"SELECT 1;"}, count)...) }
	for range 3 {
		few.add(oneLiners(300).seconds(b, server.NewDatabase(b)))
		many.add(oneLiners(3000).seconds(b, server.NewDatabase(b)))
	}
	row("Time of 3,000 one-line migrations, against 300 | %.1f times", many.median()/few.median())

	text := strings.Repeat("x", 70)
	for _, shape := range []struct{ name, start, piece, end string }{
		{"one statement", "SELECT length('", text, "');"},
		{"a million statements", "", "INSERT INTO t VALUES ('" + text + "');\n", ""},
		{"`COPY` rows", "COPY t FROM stdin;\n", text + "\n", "\\.\n"},
	} {
		script := "CREATE TABLE t (a text);\n" + shape.start + strings.Repeat(shape.piece, largeScript/len(shape.piece)) + shape.end
		_, megabytes := deploying(b, script).usage(b, server.NewDatabase(b))
		row("Peak memory for 100 MB of %s | %.0f MB", shape.name, megabytes)
	}
}
