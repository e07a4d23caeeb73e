package faults_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

// Ctrl-C and a timeout reach a push as the end of its context.
func TestInterrupt(t *testing.T) {
	t.Parallel()
	kind{percent: 10}.each(t, func(t *testing.T, f fault) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		struck := f.at(t, func(dbtest.Message) dbtest.Verdict {
			interrupt()
			return dbtest.Pass
		})
		outcome, err := f.push(ctx, persistent, nil)
		struck()
		f.judge(t, outcome, err)
	})
}

func TestKill(t *testing.T) {
	t.Parallel()
	// This costs nothing after `make build`.
	output, err := exec.Command("go", "build", "-o", "../../bin/", "../cmd/dbmigrate").CombinedOutput()
	require.NoError(t, err, "%s", output)
	kind{percent: 10}.each(t, func(t *testing.T, f fault) {
		schema := filepath.Join(t.TempDir(), "schema.prisma")
		require.NoError(t, os.WriteFile(schema, []byte(f.settings.SchemaText), 0o600))
		args := []string{"push", "--schema", schema}
		for from, to := range f.settings.Renames {
			args = append(args, "--renames", from+"="+to)
		}
		for _, name := range f.settings.AcceptDataLossFor {
			args = append(args, "--accept-data-loss-for", name)
		}
		ctx, kill := context.WithCancel(t.Context())
		defer kill()
		cmd := exec.CommandContext(ctx, "../../bin/dbmigrate", args...)
		cmd.Env = []string{"DATABASE_URL=" + f.tap.URL}
		dead := make(chan struct{})
		struck := f.at(t, func(dbtest.Message) dbtest.Verdict {
			kill()
			<-dead
			return dbtest.Pass
		})
		output, err := cmd.CombinedOutput()
		close(dead)
		require.ErrorContains(t, err, "killed", "%s", output)
		struck()
		f.converge(t, f.settled(t))
	})
}
