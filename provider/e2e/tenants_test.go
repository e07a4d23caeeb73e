package e2e_test

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

var retrying = regexp.MustCompile(`(tenant\d+) .*attempt 1 of 6, retrying`)

// TestTenantsShareOneSleepingServer keeps the proportion at any size: two databases for each
// connection that the server allows. DBMIGRATE_TEST_TENANTS=200 is the full size.
func TestTenantsShareOneSleepingServer(t *testing.T) {
	s := newStack(t)
	tenants, err := strconv.Atoi(cmp.Or(os.Getenv("DBMIGRATE_TEST_TENANTS"), "32"))
	require.NoError(t, err)
	server := dbtest.PrivatePostgres(t, dbtest.Options{Settings: []string{fmt.Sprint("max_connections=", tenants/2)}})
	proxy := dbtest.NewProxy(t, server.URL(""))
	resources := object{}
	for i := range tenants {
		name := fmt.Sprint("tenant", i)
		// No wait ends by itself, so a connection is either a first attempt or a probe.
		resources[name] = migration(object{
			"schemaText": users("name String"), "databaseUrl": proxy.URL + name,
			"retry": object{"initialDelay": "4m", "maxDelay": "4m"},
		}, nil)
	}
	s.program(resources)

	proxy.Sleep(dbtest.Starting)
	start := time.Now()
	cmd := s.Command(t.Context(), append(up, "--non-interactive", "--color=never", "--parallel", strconv.Itoa(tenants))...)
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(t, cmd.Start())
	var output strings.Builder
	lines := bufio.NewScanner(io.TeeReader(pipe, &output))
	for waiting := map[string]bool{}; len(waiting) < tenants && lines.Scan(); {
		if match := retrying.FindStringSubmatch(lines.Text()); match != nil {
			waiting[match[1]] = true
		}
	}

	since, before := time.Now(), proxy.Connections()
	time.Sleep(2 * time.Second)
	rate := float64(proxy.Connections()-before) / time.Since(since).Seconds()
	woke := time.Now()
	proxy.Wake()
	_, err = io.Copy(&output, pipe)
	require.NoError(t, errors.Join(err, cmd.Wait()), &output)
	_, peak := proxy.Open()
	t.Logf("%d tenants: up took %.1f s, %.1f s of it after the wake; %d connections at the peak; %.1f probes a second",
		tenants, time.Since(start).Seconds(), time.Since(woke).Seconds(), peak, rate)

	assert.Less(t, rate, 10.0, "the probes are those of one migration")
	assert.NotContains(t, server.Log(), "too many clients")
	state := s.state()
	require.Len(t, state, tenants)
	for name, tenant := range state {
		assert.Equal(t, "applied", tenant.Outputs.Status, name)
		assert.Equal(t, 2, tenant.Outputs.AttemptCount, name)
		assert.Equal(t, []string{"User.id", "User.name"}, columns(t, server.URL(name)))
	}
}
