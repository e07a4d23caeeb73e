package lambdatest

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Binary is the path of bin/dbmigrate-lambda, which it brings up to date once for each test process.
func Binary(t testing.TB) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(here), "..", "..", "..", "..")
	built.Do(func() {
		build := exec.Command("go", "build", "-o", "bin/", "./provider/cmd/dbmigrate-lambda")
		build.Dir = root
		built.output, built.err = build.CombinedOutput()
	})
	require.NoError(t, built.err, "%s", built.output)
	return filepath.Join(root, "bin", "dbmigrate-lambda")
}

var built struct {
	sync.Once
	output []byte
	err    error
}
