package main

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
)

// TestDeploy runs the example inline, which needs no language host.
func TestDeploy(t *testing.T) {
	dir, _ := os.Getwd()
	stack, err := auto.SelectStackInlineSource(context.Background(), "dev", "dbmigrate-"+filepath.Base(dir), program, auto.WorkDir("."))
	if err == nil {
		_, err = stack.Up(context.Background(), optup.ProgressStreams(os.Stdout))
	}
	if err != nil {
		t.Fatal(err)
	}
}
