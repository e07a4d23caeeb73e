package bench

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
)

const root = "../.."

var dbmigrate = filepath.Join(root, "bin", "dbmigrate")

func TestMain(m *testing.M) { dbtest.Main(m) }

// durable starts a server with PostgreSQL's own defaults, undoing the shortcuts that tests take.
func durable(b *testing.B) *dbtest.Server {
	return dbtest.PrivatePostgres(b, dbtest.Options{Settings: []string{"fsync=on", "synchronous_commit=on", "full_page_writes=on"}})
}

// program is a command line that works on the database in $DATABASE_URL.
type program []string

func ours(schema string) program {
	return program{dbmigrate, "push", "--schema", schema}
}

func prisma(b *testing.B, schema string) program {
	return append(prismatest.Command(b), "db", "push", "--skip-generate", "--schema", schema)
}

// psql runs a script in one transaction. It does not read $DATABASE_URL.
func psql(b *testing.B, server *dbtest.Server, database, script string) program {
	address, err := url.Parse(database)
	require.NoError(b, err)
	b.Setenv("PGPASSWORD", dbtest.Password)
	address.User = url.User(dbtest.User)
	return program{filepath.Join(server.Bin, "psql"), "-1", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", script, address.String()}
}

// try returns the program's standard output.
func (p program) try(database string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(p[0], p[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "DATABASE_URL="+database), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", p, err, &stderr)
	}
	return stdout.String(), nil
}

func (p program) output(b *testing.B, database string) string {
	output, err := p.try(database)
	require.NoError(b, err)
	return output
}

// seconds is the time from the program's start to its exit.
func (p program) seconds(b *testing.B, database string) float64 {
	start := time.Now()
	p.output(b, database)
	return time.Since(start).Seconds()
}

// usage is seconds, and the peak of resident memory in MB. Linux starts a child's peak at that of
// its parent, so the parent must be a small one: GNU time.
func (p program) usage(b *testing.B, database string) (seconds, megabytes float64) {
	report := file(b, "peak", "")
	seconds = slices.Concat(program{"time", "-f", "%M", "-o", report}, p).seconds(b, database)
	text, err := os.ReadFile(report)
	require.NoError(b, err)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	require.NoError(b, err)
	return seconds, kibibytes * 1024 / 1e6
}
