// Package prismatest gives tests the real Prisma CLI, from tools/prisma.
package prismatest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

// Command returns the arguments that start Prisma 6 on its WebAssembly schema engine. It works from
// any directory, given --schema PATH, and uses the PostgreSQL database in $DATABASE_URL, which must
// exist. Give "db push" --skip-generate, as there is no client to generate.
func Command(t testing.TB) []string {
	t.Helper()
	node, err := exec.LookPath("node")
	if err != nil {
		dbtest.Missing(t, "the Prisma CLI needs Node.js: "+err.Error())
	}
	_, source, _, _ := runtime.Caller(0)
	project := filepath.Join(filepath.Dir(source), "..", "..", "..", "tools", "prisma")
	// Looking at them also tells go test's cache that results depend on these files.
	for _, name := range []string{"node_modules/.package-lock.json", "cli.js", "prisma.config.js", "adapter.js"} {
		if _, err := os.Stat(filepath.Join(project, name)); err != nil {
			dbtest.Missing(t, "the Prisma CLI is not installed; run `make prisma`: "+err.Error())
		}
	}
	return []string{node, filepath.Join(project, "cli.js")}
}
