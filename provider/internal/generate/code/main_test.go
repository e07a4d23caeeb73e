package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryFrontHasTheDeclaredInputs(t *testing.T) {
	wanted, err := files()
	require.NoError(t, err)
	for path, content := range wanted {
		found, err := os.ReadFile(filepath.Join("../../../..", path))
		require.NoError(t, err)
		require.Equal(t, string(content), string(found), "%s is stale: run make generate", path)
	}
}
