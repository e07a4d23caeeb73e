package dbtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// PgBouncer starts a pooler in transaction mode, with size connections to one of the server's
// databases, and returns that database's URL through it.
func (s *Server) PgBouncer(t testing.TB, database string, size int) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			Missing(t, "no PgBouncer")
		}
	}
	pooler := &Server{exited: make(chan struct{})}
	pooler.Port, err = freePort()
	require.NoError(t, err)
	pooler.Dir, err = os.MkdirTemp("", "dbmigrate-pgbouncer-")
	require.NoError(t, err)
	require.NoError(t, handOver(pooler.Dir))
	require.NoError(t, pooler.write("users", fmt.Sprintf("%q %q\n", User, Password)))
	require.NoError(t, pooler.write("pgbouncer.ini", fmt.Sprintf(`[databases]
%s = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
logfile = %s
auth_type = md5
auth_file = users
pool_mode = transaction
default_pool_size = %d
`, database, s.Port, pooler.Port, filepath.Join(pooler.Dir, "log"), size)))
	pooler.lifeline, err = supervise(pooler.command("/bin/sh", "-c", supervisor("KILL"), "sh", program, "pgbouncer.ini"), pooler.exited)
	require.NoError(t, err)
	t.Cleanup(func() {
		if log := pooler.Log(); t.Failed() {
			t.Log("PgBouncer's log ends:\n", log[max(0, len(log)-2000):])
		}
		pooler.Stop()
	})
	err = awaitReady(pooler.exited, func(ctx context.Context) error {
		_, err := Run(ctx, pooler.URL(database), "SELECT 1")
		return err
	})
	require.NoError(t, err, pooler.Log())
	return pooler.URL(database)
}
