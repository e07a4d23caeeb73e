package prismatest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// Fake returns the command of a stand-in that answers --version as that version of Prisma does, and
// otherwise runs the shell script.
func Fake(t testing.TB, version, script string) []string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for Prisma is a shell script")
	}
	path := filepath.Join(t.TempDir(), "prisma")
	text := "#!/bin/sh\nif [ \"$1\" = --version ]; then printf 'prisma : " + version + "\\n@prisma/client : 4.0.0\\n'; exit; fi\n" + script
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return []string{"sh", path}
}
