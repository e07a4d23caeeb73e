package released_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	// The tests run programs. The imports make `go test` run them again when those change.
	_ "github.com/pulumidbmigrate/pulumi-dbmigrate/provider"
	_ "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	_ "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/function"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type object = map[string]any

// project makes a copy of testdata/project.
func project(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/project")))
	return dir
}

func read(t *testing.T, path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, text string, path ...string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(path...)), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(path...), []byte(text), 0o600))
}

const written = "testdata/written"

func decode[T any](t *testing.T, text string) (value T) {
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func encode(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

// free are the fields that hold a time or a sentence. They keep their type, and a release may change their words.
var free = map[string]bool{
	"lastAttemptAt": true, "StartedAt": true, "lastError": true, "message": true, "hint": true, "errorMessage": true, "warnings": true,
	"Skip": true, "description": true, "readme": true,
}

// assertKept allows an object to gain fields, at any depth, and allows no other change.
func assertKept(t *testing.T, path string, old, now any) {
	t.Helper()
	switch old := old.(type) {
	case object:
		fields, _ := now.(object)
		for name, value := range old {
			switch field, found := fields[name]; {
			case !found:
				t.Errorf("%s.%s is gone from %v", path, name, now)
			case free[name]:
				assert.IsType(t, value, field, "%s.%s", path, name)
			default:
				assertKept(t, path+"."+name, value, field)
			}
		}
	case []any:
		elements, _ := now.([]any)
		if assert.NotNil(t, elements, path) && assert.Len(t, elements, len(old), path) {
			for i := range old {
				assertKept(t, path+"[]", old[i], elements[i])
			}
		}
	default:
		assert.Equal(t, old, now, path)
	}
}
