//go:build unix

package prismacli_test

import (
	"context"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismacli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
)

func TestCancellingEndsTheCLIsChildren(t *testing.T) {
	inProject(t, nil)
	require.NoError(t, syscall.Mkfifo("alive", 0o600))
	command := prismatest.Fake(t, "6.19.3", "trap '' TERM INT; sleep 3600 > alive & wait")
	engine, err := prismacli.New(prismacli.Options{Command: command, SchemaText: schema})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error)
	go func() {
		_, err := engine.Apply(ctx, given)
		done <- err
	}()

	// The pipe opens when the child has started, and ends when it is gone.
	alive, err := os.Open("alive")
	require.NoError(t, err)
	defer alive.Close()
	cancel()
	require.ErrorIs(t, <-done, context.Canceled)
	_, err = io.ReadAll(alive)
	assert.NoError(t, err)
}

func TestAnErrorSurvivesAFloodOfOutput(t *testing.T) {
	flood := strings.Repeat("noise\n", 20_000) + strings.Repeat("long", 1<<20) + "\n"
	_, got := failing(t, schema, flood, flood+"Error: P1001: Can't reach database server\n"+flood)
	assert.Equal(t, "P1001", got.Code)
	assert.Less(t, len(got.Message), 1000)
}
