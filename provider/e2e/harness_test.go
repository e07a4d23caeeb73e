package e2e_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	// The tests run the plugin as a program. The import makes `go test` run them again when it changes.
	_ "github.com/pulumidbmigrate/pulumi-dbmigrate/provider"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/e2e"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
)

const resourceType = "dbmigrate:index:DatabaseMigration"

type object = map[string]any

func TestMain(m *testing.M) { dbtest.Main(m) }

// stack is a Pulumi project with one stack. Every run of the CLI is searched for the password.
type stack struct {
	e2e.Workspace
	t *testing.T
}

// newWorkspace also makes the test parallel.
func newWorkspace(t *testing.T) e2e.Workspace {
	t.Helper()
	t.Parallel()
	bin := built.Dir(t)
	if _, err := os.Stat(filepath.Join(bin, "pulumi")); err != nil {
		dbtest.Missing(t, "no Pulumi CLI: run `make tools`")
	}
	workspace := e2e.Workspace{Dir: t.TempDir(), Home: t.TempDir(), Bin: bin}
	require.NoError(t, workspace.LinkPlugins())
	return workspace
}

// newStack is newWorkspace with a stack that has no resources yet.
func newStack(t *testing.T) *stack {
	t.Helper()
	s := &stack{Workspace: newWorkspace(t), t: t}
	s.program(object{})
	s.ok("stack", "init", e2e.Stack)
	return s
}

func (s *stack) write(name, content string) {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(s.t, os.WriteFile(path, []byte(content), 0o600))
}

// program writes a YAML program with the given resources.
func (s *stack) program(resources object) {
	s.t.Helper()
	text, err := json.MarshalIndent(object{"name": "e2e", "runtime": "yaml", "resources": resources}, "", "  ")
	require.NoError(s.t, err)
	s.write("Pulumi.yaml", string(text))
}

// declare writes a program whose only resource is a migration named "app".
func (s *stack) declare(inputs object) { s.program(object{"app": migration(inputs, nil)}) }

func migration(inputs, options object) object {
	resource := object{"type": resourceType, "properties": inputs}
	if options != nil {
		resource["options"] = options
	}
	return resource
}

func (s *stack) run(ctx context.Context, output *e2e.Transcript, args ...string) (string, error) {
	s.t.Helper()
	cmd := s.Command(ctx, append(args, "--non-interactive", "--color=never")...)
	cmd.Stdout, cmd.Stderr = output, output
	err := cmd.Run()
	text := output.String()
	if args[0] != "stack" {
		s.t.Logf("pulumi %s\n%s", strings.Join(args, " "), text)
	}
	require.NotContains(s.t, text, dbtest.Password)
	return text, err
}

// ok runs the CLI, which must succeed, and returns its output.
func (s *stack) ok(args ...string) string {
	s.t.Helper()
	return s.okWhen("", nil, args...)
}

// okWhen is ok, and calls react as soon as the CLI prints cue.
func (s *stack) okWhen(cue string, react func(), args ...string) string {
	s.t.Helper()
	output, err := s.run(s.t.Context(), &e2e.Transcript{Cue: cue, React: react}, args...)
	require.NoError(s.t, err, output)
	return output
}

// fails runs the CLI, which must fail, and returns its output.
func (s *stack) fails(args ...string) string {
	s.t.Helper()
	output, err := s.run(s.t.Context(), &e2e.Transcript{}, args...)
	require.Error(s.t, err, output)
	return output
}

var (
	up      = []string{"up", "--yes", "--skip-preview"}
	refresh = []string{"refresh", "--yes", "--skip-preview"}
)

// stored is a resource as the exported state has it.
type stored struct {
	URN, ID    string
	InitErrors []string
	Inputs     object
	Outputs    struct {
		Status, SchemaHash                      string
		LastAttemptAt, LastError, LastErrorKind string
		AttemptCount                            int
		Statements, Drift, AppliedMigrations    []string
	}
}

// state returns the migrations in the exported state, by name.
func (s *stack) state() map[string]stored {
	s.t.Helper()
	var export struct{ Deployment struct{ Resources []stored } }
	require.NoError(s.t, json.Unmarshal([]byte(s.ok("stack", "export")), &export))
	migrations := map[string]stored{}
	for _, resource := range export.Deployment.Resources {
		if _, name, ok := strings.Cut(resource.URN, resourceType+"::"); ok {
			migrations[name] = resource
		}
	}
	return migrations
}

func (s *stack) app() stored {
	s.t.Helper()
	migrations := s.state()
	require.Contains(s.t, migrations, "app")
	return migrations["app"]
}
