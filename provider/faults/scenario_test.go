package faults_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// scenario is one change to a database that has rows. In its file, schema lines with - are only in
// the old schema and those with + only in the new one. Values that it may drop are all "doomed",
// and those that it adds are "fresh".
type scenario struct {
	name, oldSchema, rows string
	// settings have the new schema.
	settings settings.Settings
	// says is text that the push's SQL must have, to show that it takes the intended path.
	says string
}

func scenarios(t *testing.T) []scenario {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var all []scenario
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		parts := map[string]string{"settings": "{}"}
		for _, file := range archive.Files {
			parts[file.Name] = string(file.Data)
		}
		s := scenario{
			name: strings.TrimSuffix(filepath.Base(path), ".txtar"), oldSchema: without('+', parts["schema"]),
			rows: parts["rows"], says: strings.TrimSpace(parts["says"]),
		}
		require.NoError(t, json.Unmarshal([]byte(parts["settings"]), &s.settings))
		s.settings.SchemaText = without('-', parts["schema"])
		all = append(all, s)
	}
	return all
}

func without(mark byte, diff string) string {
	var schema strings.Builder
	schema.WriteString("datasource db {\n  provider = \"postgresql\"\n}\n")
	for line := range strings.Lines(diff) {
		if line[0] != mark {
			schema.WriteString(line[1:])
		}
	}
	return schema.String()
}
