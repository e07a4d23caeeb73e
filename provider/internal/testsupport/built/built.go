// Package built gives tests this checkout's programs.
package built

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Dir is the folder bin. The first call brings its programs up to date, which costs little after `make build`.
func Dir(t testing.TB) string {
	t.Helper()
	output, err := build()
	require.NoError(t, err, "%s", output)
	return filepath.Join(root(), "bin")
}

// CLI is the path of dbmigrate.
func CLI(t testing.TB) string { return filepath.Join(Dir(t), "dbmigrate") }

// Lambda is the path of dbmigrate-lambda.
func Lambda(t testing.TB) string { return filepath.Join(Dir(t), "dbmigrate-lambda") }

var build = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("go", "build", "-o", "bin/", "./provider/cmd/...")
	cmd.Dir = root()
	return cmd.CombinedOutput()
})

func root() string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "..", "..")
}
