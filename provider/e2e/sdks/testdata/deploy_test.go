package main

import (
	"context"
	"os"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
)

// TestDeploy runs the example inline, which needs no language host.
func TestDeploy(t *testing.T) {
	stack, err := auto.SelectStackInlineSource(context.Background(), "dev", "dbmigrate-go", program, auto.WorkDir("."))
	if err == nil {
		_, err = stack.Up(context.Background(), optup.ProgressStreams(os.Stdout))
	}
	if err != nil {
		t.Fatal(err)
	}
}
