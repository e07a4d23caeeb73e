//go:build unix

package process

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func script(t *testing.T, text string, onLine func(string)) Command {
	t.Parallel()
	return Command{
		Words: []string{"sh", "-c", text}, Dir: t.TempDir(), Mask: func(line string) string { return line }, Stdout: onLine, Stderr: onLine,
	}
}

// holder gives the script a pipe named "alive". The returned function ends once no process has it open.
func holder(t *testing.T, c Command) (waitUntilGone func()) {
	path := filepath.Join(c.Dir, "alive")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	done := make(chan error)
	go func() {
		_, err := os.ReadFile(path)
		done <- err
	}()
	return func() { assert.NoError(t, <-done) }
}

func TestAFloodOnOneStreamLeavesTheOthersLastLines(t *testing.T) {
	tail, err := script(t, "cat; echo why >&2; seq 5000; exit 7", func(string) {}).Run(t.Context())
	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	assert.Equal(t, 7, exit.ExitCode())
	require.Len(t, tail, tailLines+1)
	assert.Equal(t, []string{"5000", "why"}, tail[tailLines-1:])
}

func TestASlowLogLosesNoLine(t *testing.T) {
	count := 0
	_, err := script(t, "seq 20000", func(line string) {
		if count++; line == "12000" {
			time.Sleep(pipeGrace + 200*time.Millisecond)
		}
	}).Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 20000, count)
}

func TestAChildThatIsLeftBehindIsEnded(t *testing.T) {
	c := script(t, "exec 3> alive; sleep 3600 & echo done", func(string) {})
	waitUntilGone := holder(t, c)
	tail, err := c.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"done"}, tail)
	waitUntilGone()
}

func TestADaemonThatKeepsThePipesIsNotWaitedFor(t *testing.T) {
	tail, err := script(t, `perl -MPOSIX -e 'exit if fork; setsid; $| = 1; print "$$\n"; sleep 60'`, func(string) {}).Run(t.Context())
	require.NoError(t, err)
	require.Len(t, tail, 1)
	daemon, err := strconv.Atoi(tail[0])
	require.NoError(t, err)
	assert.NoError(t, syscall.Kill(daemon, syscall.SIGKILL))
}

func TestCancellingAsksFirstAndThenEndsTheWholeGroup(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// The wrapper claims success at once. Its child takes longer than pipeGrace to clean up, and then will not end.
	c := script(t, `exec 3> alive; trap 'exit 0' TERM
		sh -c 'trap "sleep 1.5; echo cleaned up" TERM; echo ready; while :; do sleep 0.1; done' & wait`, func(string) { cancel() })
	waitUntilGone := holder(t, c)
	tail, err := c.Run(ctx)
	require.ErrorIs(t, err, context.Canceled)
	assert.Contains(t, tail, "cleaned up")
	waitUntilGone()
}
