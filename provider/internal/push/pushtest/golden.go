package pushtest

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// updateGolden names the variable that makes the cases write their golden files instead of comparing with them.
const updateGolden = "DBMIGRATE_UPDATE_GOLDEN"

// transcript is what a case's pushes said and ran.
type transcript struct{ strings.Builder }

func (s *transcript) comment(heading, text string) {
	s.WriteString("-- " + heading + ": " + strings.ReplaceAll(text, "\n", "\n-- ") + "\n")
}

func (s *transcript) result(result program.Result) {
	for _, statement := range result.Statements {
		s.WriteString(statement + ";\n")
	}
	for _, warning := range result.Warnings {
		s.comment("warning", warning.String())
	}
}

// requireGolden compares a transcript with the one in golden/SERVER. Servers spell hand-made objects
// each in their own way, so a version that has no folder there is not compared.
func requireGolden(t *testing.T, server, name, got string) {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	folder := filepath.Join(filepath.Dir(source), "golden", server)
	if _, err := os.Stat(folder); server == "" || err != nil {
		return
	}
	path := filepath.Join(folder, name+".sql")
	if os.Getenv(updateGolden) != "" {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err, "set %s=1 to record it", updateGolden)
	require.Equal(t, string(want), got, "if the change is meant, set %s=1 to record it", updateGolden)
}
