package migrate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValidate(t *testing.T) {
	for name, c := range map[string]struct {
		settings      Settings
		unknown, want []string
	}{
		"nothing":      {want: []string{"schemaPath", "databaseUrl"}},
		"all unknown":  {unknown: []string{"schemaText", "connection.host"}},
		"unknown URL":  {Settings{SchemaPath: "s", Connection: Connection{Port: -1}}, []string{"databaseUrl"}, []string{"connection.port"}},
		"unknown host": {Settings{SchemaPath: "s", Connection: Connection{Database: "d"}}, []string{"connection.host"}, []string{"connection.username"}},
		"all wrong": {
			settings: Settings{SchemaPath: "s", SchemaText: "t", DatabaseURL: "x", Retry: Retry{MaxAttempts: new(0), MaxDelay: "-1s", Budget: "5", PreviewWait: "0s"}},
			want:     []string{"schemaText", "databaseUrl", "retry.maxAttempts", "retry.maxDelay", "retry.budget"},
		},
	} {
		var got []string
		for _, problem := range c.settings.Validate(c.unknown...) {
			got = append(got, problem.Input.Path())
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestScrubbing(t *testing.T) {
	s := newScrubber(Settings{DatabaseURL: "postgres://u:a%2Fb@h/d", Connection: Connection{Password: "pass"}}, nil)
	assert.Equal(t, "[secret] [secret] [secret] password [secret] mysql://x:[secret]@y",
		s.text("a%2Fb a/b pass password postgres://u:a%2Fb@h/d mysql://x:p@ss@y"))
}

func TestASnapshotKeepsTheSchemaAndNotItsURL(t *testing.T) {
	source, err := Load(Settings{SchemaText: "datasource db {\n provider = \"postgresql\"\n url = \"postgres://u:hunter2@h/d\"\n}\nmodel A {\n id Int @id\n}\n"})
	require.NoError(t, err)
	opened, err := OpenSnapshot(source.Snapshot())
	require.NoError(t, err)
	assert.Equal(t, source.Hash(), opened.Hash())
	assert.Equal(t, "A", opened.schema.Models[0].Name)
	assert.NotContains(t, opened.files[0].Text, "hunter2")

	for snapshot, want := range map[string]string{"2:abc": "format", source.Snapshot()[:30]: "damaged"} {
		_, err := OpenSnapshot(snapshot)
		assert.ErrorContains(t, err, want)
	}
}
