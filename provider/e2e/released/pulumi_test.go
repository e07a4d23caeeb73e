package released_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/e2e"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
)

const checkpoint = ".pulumi/stacks/released/dev.json"

// stack is testdata/project with its servers.
type stack struct {
	e2e.Workspace
	t *testing.T
	// urls has each database of the program by its name, and ports each server's port beside the number that stands for it.
	urls, ports map[string]string
}

func newStack(t *testing.T, bin string) *stack {
	if _, err := os.Stat(filepath.Join(bin, "pulumi")); err != nil {
		dbtest.Missing(t, "no Pulumi CLI: run `make tools`")
	}
	s := &stack{e2e.Workspace{Dir: project(t), Home: t.TempDir(), Bin: bin}, t, map[string]string{}, map[string]string{}}
	require.NoError(t, s.LinkPlugins())
	s.host(dbtest.Postgres(t), "15432", "pushed", "deployed", "refused", "half_postgres")
	s.host(dbtest.MySQL(t), "13306", "text", "half_mysql")
	write(t, s.withPorts(read(t, s.Dir, "Pulumi.yaml")), s.Dir, "Pulumi.yaml")
	return s
}

type server interface {
	Addr() string
	URL(database string) string
	NewDatabase(t testing.TB) string
}

func (s *stack) host(on server, standIn string, databases ...string) {
	_, s.ports[standIn], _ = net.SplitHostPort(on.Addr())
	admin := on.NewDatabase(s.t)
	for _, name := range databases {
		dbtest.Exec(s.t, admin, "DROP DATABASE IF EXISTS "+name)
		dbtest.Exec(s.t, admin, "CREATE DATABASE "+name)
		s.urls[name] = on.URL(name)
	}
}

func (s *stack) withPorts(text string) string {
	for standIn, port := range s.ports {
		text = strings.NewReplacer("port: "+standIn, "port: "+port, `"port":`+standIn, `"port":`+port).Replace(text)
	}
	return text
}

func (s *stack) pulumi(args ...string) string {
	output, err := s.Command(s.t.Context(), append(args, "--non-interactive", "--color=never")...).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	require.NotContains(s.t, string(output), dbtest.Password)
	return string(output)
}

type stored struct {
	URN, ID, Created string
	InitErrors       []string
	Outputs          object
}

// state reads the backend's own file, since each run of the CLI spends a second on the passphrase.
func (s *stack) state() map[string]stored {
	text := read(s.t, s.Home, checkpoint)
	require.NotContains(s.t, text, dbtest.Password)
	file := decode[struct {
		Checkpoint struct{ Latest struct{ Resources []stored } }
	}](s.t, text)
	migrations := map[string]stored{}
	for _, resource := range file.Checkpoint.Latest.Resources {
		if _, name, ok := strings.Cut(resource.URN, ":DatabaseMigration::"); ok {
			migrations[name] = resource
		}
	}
	return migrations
}

func restoredStack(t *testing.T) *stack {
	s := newStack(t, built.Dir(t))
	write(t, "version: 1\n", s.Home, ".pulumi/meta.yaml")
	write(t, s.withPorts(read(t, written, "state.json")), s.Home, checkpoint)
	write(t, read(t, written, "Pulumi.dev.yaml"), s.Dir, "Pulumi.dev.yaml")
	for name, url := range s.urls {
		dbtest.Exec(t, url, read(t, written, name+".sql"))
	}
	return s
}

func TestAStackOfTheFirstReleaseGoesOn(t *testing.T) {
	t.Parallel()
	s := restoredStack(t)
	before := s.state()
	for name, status := range map[string]string{
		"pushed": "applied", "text": "applied", "deployed": "applied", "refused": "failed", "halfPostgres": "pending", "halfMysql": "pending",
	} {
		require.Equal(t, status, before[name].Outputs["status"], name)
	}
	halves := []string{s.urls["half_postgres"], s.urls["half_mysql"]}
	for _, url := range halves {
		require.Equal(t, [][]string{{"1"}}, dbtest.Query(t, url, "SELECT n FROM t"))
		dbtest.Exec(t, url, "DELETE FROM stop")
	}
	dbtest.Exec(t, s.urls["refused"], "DELETE FROM forgotten")

	// With the program unchanged, what was applied is left alone, and the rest is finished.
	assert.Contains(t, s.pulumi("up", "--yes", "--skip-preview"), "3 updated")
	after := s.state()
	for _, name := range []string{"pushed", "text", "deployed"} {
		delete(before[name].Outputs, "appliedSchema") // Each write encrypts it anew.
		assert.Subset(t, after[name].Outputs, before[name].Outputs, name)
	}
	for _, name := range []string{"refused", "halfPostgres", "halfMysql"} {
		assert.Subset(t, after[name].Outputs, object{"status": "applied", "attemptCount": 2.0}, name)
		assert.Empty(t, after[name].InitErrors, name)
	}
	for _, url := range halves {
		assert.Equal(t, [][]string{{"1"}, {"2"}}, dbtest.Query(t, url, "SELECT n FROM t ORDER BY n"))
	}

	// A refresh compares with the first release's copies of the schemas and the migrations.
	dbtest.Exec(t, s.urls["pushed"], `DROP INDEX "Post_authorId_idx"`)
	assert.NotContains(t, s.pulumi("refresh", "--yes", "--skip-preview"), "not checked")
	for name, resource := range s.state() {
		if name == "pushed" {
			assert.Contains(t, encode(t, resource.Outputs["drift"]), "Post_authorId_idx")
		} else {
			assert.Empty(t, resource.Outputs["drift"], name)
		}
	}

	write(t, strings.Replace(read(t, s.Dir, "schema.prisma"), "model User {", "model User {\n bio String?", 1), s.Dir, "schema.prisma")
	write(t, strings.Replace(read(t, s.Dir, "Pulumi.yaml"), "model Tag {", "model Tag {\n          hue Int?", 1), s.Dir, "Pulumi.yaml")
	write(t, `ALTER TABLE "Note" ADD body text;`, s.Dir, "migrations/2_body/migration.sql")
	assert.Contains(t, s.pulumi("up", "--yes"), "4 updated")
	assert.Equal(t, [][]string{{"Ada", ""}}, dbtest.Query(t, s.urls["pushed"], `SELECT nickname, bio FROM "User"`))
	dbtest.Exec(t, s.urls["text"], "SELECT hue FROM Tag")
	after = s.state()
	assert.Equal(t, []any{"2_body"}, after["deployed"].Outputs["appliedMigrations"])
	for name := range before {
		assert.Equal(t, []string{before[name].ID, before[name].Created}, []string{after[name].ID, after[name].Created}, "%s was replaced", name)
	}
}
