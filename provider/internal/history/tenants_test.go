package history_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
)

var errWaited = errors.New("waited")

// waits reports whether a run found the migration lock taken. If so, the run is stopped.
func waits(t *testing.T, run func(ctx context.Context, status func(string)) error) bool {
	ctx, stop := context.WithCancelCause(t.Context())
	defer stop(nil)
	err := run(ctx, func(status string) {
		if strings.Contains(status, "another migration") {
			stop(errWaited)
		}
	})
	if !errors.Is(context.Cause(ctx), errWaited) {
		require.NoError(t, err)
	}
	return err != nil
}

func (f *fixture) deployWaits(namespace, script string) bool {
	return waits(f.t, func(ctx context.Context, status func(string)) error {
		deploy, err := formats.NewDeploy(postgres.Dialect{Namespace: namespace}, folder(script), history.Options{Status: status},
			formats.Settings{})
		require.NoError(f.t, err)
		_, err = deploy.Apply(ctx, f.Open(f.t))
		return err
	})
}

func (f *fixture) pushWaits(namespace, schemas string) bool {
	schema, err := psl.Parse([]psl.File{{Name: "s", Text: fmt.Sprintf("datasource db {\nprovider = \"postgresql\"\n%s\n}", schemas)}})
	require.NoError(f.t, err)
	return waits(f.t, func(ctx context.Context, status func(string)) error {
		dialect := postgres.Dialect{Namespace: namespace}
		wanted, err := dialect.Lower(schema)
		require.NoError(f.t, err)
		_, err = push.New(dialect, wanted, push.Options{Status: status}).Apply(ctx, f.Open(f.t))
		return err
	})
}

func TestOnlyRunsOnOneSchemaWaitForEachOther(t *testing.T) {
	overBoth(t, func(t *testing.T, f *fixture) {
		f.dialect.Namespace = "a"
		checked := false
		f.options.Status = func(string) {
			assert.Equal(t, "f", f.value("SELECT pg_try_advisory_lock(72707369)"), "Prisma got in")
			assert.True(t, f.deployWaits("a", table))
			assert.True(t, f.pushWaits("a", ""))
			assert.True(t, f.pushWaits("", `schemas = ["c", "logs"]`))
			assert.False(t, f.deployWaits("b", table))
			assert.False(t, f.pushWaits("c", ""))
			assert.False(t, f.pushWaits("", `schemas = ["c", "d"]`))
			checked = true
		}
		f.mustApply("CREATE SCHEMA logs; CREATE TABLE logs.t ()")
		assert.True(t, checked)
	})
}

func TestADeployWaitsForPrisma(t *testing.T) {
	f := overSocket(t)
	require.NoError(t, f.Open(t).Exec(t.Context(), "SELECT pg_advisory_lock(72707369)"))
	assert.True(t, f.deployWaits("a", table))
}

func TestTenantsThatMakeOneSharedObjectAtOnceBothSucceed(t *testing.T) {
	f := overSocket(t)
	// The second round changes what the first made.
	const script = "CREATE OR REPLACE FUNCTION public.shared() RETURNS int LANGUAGE sql AS 'SELECT 1'"
	for _, f.dialect.Namespace = range []string{"a", "b"} {
		other, deploy := f.Open(t), f.deploy(folder(script))
		require.NoError(t, other.Begin(t.Context()))
		require.NoError(t, other.Exec(t.Context(), script))
		ended := make(chan error)
		go func() { ended <- f.attempt(deploy) }()
		for f.value("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") == "0" {
			time.Sleep(10 * time.Millisecond)
		}
		require.NoError(t, other.Commit(t.Context()))
		requireWait(t, <-ended)
		require.NoError(t, f.attempt(deploy))
	}
}
