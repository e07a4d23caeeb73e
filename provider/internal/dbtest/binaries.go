package dbtest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	embedded "github.com/fergusstrange/embedded-postgres"
)

// postgresBin returns the folder of initdb and postgres, unpacking them under scratch if need be.
func postgresBin(scratch string) (string, error) {
	switch bin := os.Getenv("DBMIGRATE_TEST_PG_BIN"); bin {
	case "":
	case "download":
		return download(scratch)
	default:
		return bin, nil
	}
	if server, err := exec.LookPath("postgres"); err == nil {
		if server, err = filepath.EvalSymlinks(server); err == nil {
			return filepath.Dir(server), nil
		}
	}
	// Debian, Red Hat and Homebrew keep the server off PATH.
	for _, pattern := range []string{"/usr/lib/postgresql/*", "/usr/pgsql-*", "/opt/homebrew/opt/postgresql@*"} {
		if servers, _ := filepath.Glob(pattern + "/bin/postgres"); len(servers) > 0 {
			return filepath.Dir(slices.Max(servers)), nil
		}
	}
	return download(scratch)
}

// download uses embedded-postgres, which caches the archive, for its binaries alone. It unpacks only
// as part of starting a server, and that step fails as root, so the files are what counts.
func download(scratch string) (string, error) {
	port, err := freePort()
	if err != nil {
		return "", err
	}
	home := filepath.Join(scratch, "download")
	server := embedded.NewDatabase(embedded.DefaultConfig().
		Version(embedded.V17).Port(uint32(port)).Logger(io.Discard).
		BinariesPath(home).RuntimePath(filepath.Join(scratch, "first-run")))
	startErr := server.Start()
	if startErr == nil {
		if err := server.Stop(); err != nil {
			return "", err
		}
	}
	bin := filepath.Join(home, "bin")
	if _, err := os.Stat(filepath.Join(bin, "postgres")); err != nil {
		return "", fmt.Errorf("%w: none is installed, and the download failed: %w", ErrNoPostgres, startErr)
	}
	return bin, nil
}
