package provider_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/integration"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stack calls the provider as Pulumi's engine does, for one resource on a SQLite file.
type stack struct {
	t             *testing.T
	server        integration.Server
	folder        string
	inputs, state property.Map
}

func newStack(t *testing.T) *stack { return &stack{t: t, server: newServer(t), folder: t.TempDir()} }

// program writes a schema with those models to a new file, and returns the checked inputs.
func (s *stack) program(models string, more map[string]property.Value) property.Map {
	path := filepath.Join(s.t.TempDir(), "schema.prisma")
	require.NoError(s.t, os.WriteFile(path, []byte("datasource db {\n provider = \"sqlite\"\n}\n"+models), 0o600))
	inputs := property.NewMap(more).Set("schemaPath", property.New(path)).Set("databaseUrl", property.New("file:"+s.folder+"/app.db"))
	checked, err := s.server.Check(p.CheckRequest{Urn: urn, Inputs: inputs})
	require.NoError(s.t, err)
	require.Empty(s.t, checked.Failures)
	return checked.Inputs
}

func (s *stack) up(inputs property.Map) error {
	old := s.inputs
	s.inputs = inputs
	if old.Len() == 0 {
		created, err := s.server.Create(p.CreateRequest{Urn: urn, Properties: inputs})
		s.state = created.Properties
		return err
	}
	updated, err := s.server.Update(p.UpdateRequest{Urn: urn, ID: "app", State: s.state, OldInputs: old, Inputs: inputs})
	s.state = updated.Properties
	return err
}

// changes names what a diff finds.
func (s *stack) changes(inputs property.Map, ignored ...string) []string {
	diff, err := s.server.Diff(p.DiffRequest{
		Urn: urn, ID: "app", State: s.state, OldInputs: s.inputs, Inputs: inputs, IgnoreChanges: ignored,
	})
	require.NoError(s.t, err)
	var names []string
	for name, change := range diff.DetailedDiff {
		names = append(names, name)
		assert.NotContains(s.t, string(change.Kind), "replace")
	}
	assert.Equal(s.t, len(names) > 0, diff.HasChanges)
	return names
}

func (s *stack) refresh() {
	read, err := s.server.Read(p.ReadRequest{Urn: urn, ID: "app", Properties: s.state, Inputs: s.inputs})
	require.NoError(s.t, err)
	assert.Equal(s.t, s.inputs, read.Inputs)
	s.state = read.Properties
}

const (
	notes = "model Note {\n id Int @id\n}\n"
	tags  = "model Tag {\n id Int @id\n}\n"
)

func TestOnlyTheSchemasContentIsAChange(t *testing.T) {
	s := newStack(t)
	require.NoError(t, s.up(s.program(notes, nil)))
	assert.Equal(t, "applied", s.state.Get("status").AsString())
	assert.True(t, s.state.Get("appliedSchema").Secret())
	assert.True(t, s.inputs.Get("databaseUrl").Secret())

	assert.Empty(t, s.changes(s.program(strings.ReplaceAll(notes, "\n", "\r\n"), nil)))
	assert.Equal(t, []string{"schemaHash"}, s.changes(s.program(notes+tags, nil)))
	assert.Empty(t, s.changes(s.program(notes+tags, nil), "schemaHash"))
	assert.Equal(t, []string{"triggers"}, s.changes(s.program(notes, map[string]property.Value{"triggers": property.New("again")})))
}

func TestARefreshFindsDriftAndTheNextUpdateRepairsIt(t *testing.T) {
	s := newStack(t)
	require.NoError(t, s.up(s.program(notes, nil)))
	s.refresh()
	assert.Empty(t, s.changes(s.inputs))

	require.NoError(t, os.Remove(filepath.Join(s.folder, "app.db")))
	require.NoError(t, os.Remove(s.inputs.Get("schemaPath").AsString()))
	s.refresh()
	assert.Contains(t, s.state.Get("drift").AsArray().Get(0).AsString(), `CREATE TABLE "Note"`)
	assert.Equal(t, []string{"drift"}, s.changes(s.inputs))

	require.NoError(t, s.up(s.program(notes, nil)))
	assert.Empty(t, s.changes(s.inputs))
}

func TestAFailedUpdateKeepsTheOldHashAndIsTriedAgain(t *testing.T) {
	s := newStack(t)
	require.NoError(t, s.up(s.program(notes, nil)))
	hash := s.state.Get("schemaHash")

	require.NoError(t, os.Remove(filepath.Join(s.folder, "app.db")))
	require.Error(t, s.up(s.program(notes+tags, map[string]property.Value{"createDatabase": property.New(false)})))
	assert.Equal(t, "failed", s.state.Get("status").AsString())
	assert.Equal(t, "permanent", s.state.Get("lastErrorKind").AsString())
	assert.Equal(t, hash, s.state.Get("schemaHash"))
	assert.Equal(t, []string{"status"}, s.changes(s.inputs))

	require.NoError(t, s.up(s.program(notes+tags, nil)))
	assert.Equal(t, 2.0, s.state.Get("attemptCount").AsNumber())
	assert.True(t, s.state.Get("lastError").IsNull())
}

func TestStatementsThatQuoteASecretInputAreSecret(t *testing.T) {
	for _, secret := range []bool{false, true} {
		s := newStack(t)
		approved := property.New([]property.Value{property.New("Note")}).WithSecret(secret)
		require.NoError(t, s.up(s.program(notes, map[string]property.Value{"acceptDataLossFor": approved})))
		assert.Equal(t, secret, s.state.Get("statements").Secret())
	}
}

func TestCheckReportsEveryProblemByItsPath(t *testing.T) {
	checked, err := newServer(t).Check(p.CheckRequest{Urn: urn, Inputs: property.NewMap(map[string]property.Value{
		"migrationsPath": property.New(filepath.Join(t.TempDir(), "missing")), "keepRemoved": property.New(true),
		"retry": object("budget", property.New("5")),
	})})
	require.NoError(t, err)
	var paths []string
	for _, failed := range checked.Failures {
		path, _, _ := strings.Cut(failed.Reason, ":")
		paths = append(paths, path)
	}
	assert.Equal(t, []string{"keepRemoved", "databaseUrl", "retry.budget", "migrationsPath"}, paths)
}
