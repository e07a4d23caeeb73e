package e2e_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

// lesson matches a block of commands, and the block after it with lines that they print.
var lesson = regexp.MustCompile("(?s)```sh\n(.*?)```.*?```text\n(.*?)```")

func TestTutorial(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		dbtest.Missing(t, "the tutorial needs sqlite3")
	}
	page, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	workspace := newWorkspace(t)
	workspace.Env = []string{"PATH=" + workspace.Bin + ":" + os.Getenv("PATH")}
	lessons := lesson.FindAllStringSubmatch(string(page), -1)
	require.Len(t, lessons, strings.Count(string(page), "```sh"))
	for _, parts := range lessons {
		commands, expected := parts[1], parts[2]
		output, err := workspace.Program(t.Context(), "sh", "-ec", commands).CombinedOutput()
		require.Equal(t, strings.HasPrefix(expected, "forbidden:"), err != nil, "%s\n%s", commands, output)
		for line := range strings.Lines(expected) {
			require.Contains(t, string(output), strings.TrimSpace(line))
		}
	}
}
