package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/inputtest"
)

func TestEveryFlagReachesTheSettings(t *testing.T) {
	t.Setenv("DATABASE_URL", "")
	t.Setenv("DBMIGRATE_PASSWORD", "")
	for _, in := range slices.DeleteFunc(input.All(), func(in *input.Input) bool { return !in.HasFlag() }) {
		wanted := inputtest.Sample(in, input.CommandLine)
		word := fmt.Sprint(wanted)
		switch in.Type {
		case input.List:
			word = in.Name
		case input.Map:
			word = "key=" + in.Name
		case input.ObjectList:
			encoded, err := json.Marshal(wanted.([]any)[0])
			require.NoError(t, err)
			word = string(encoded)
		}
		for at := in; at != nil; at = at.Parent {
			wanted = map[string]any{at.Name: wanted}
		}
		for _, command := range in.FlagCommands() {
			parsed, err := newParser(commands).Parse([]string{command, "--" + in.FlagName() + "=" + word})
			require.NoError(t, err, in)
			given, err := typed(parsed).settings()
			require.NoError(t, err, in)
			encoded, err := json.Marshal(given)
			require.NoError(t, err)
			var got any
			require.NoError(t, json.Unmarshal(encoded, &got))
			assert.Equal(t, wanted, got, command)
		}
	}
}

func TestTheEnvironmentFillsInOnlyWhatNoFlagSays(t *testing.T) {
	t.Setenv("DATABASE_URL", "from-env")
	t.Setenv("DBMIGRATE_PASSWORD", "env-password")
	for flag, want := range map[string][2]string{
		"--region=r": {"from-env", "env-password"}, "--secret-arn=s": {"", "env-password"}, "--url=": {"", "env-password"},
		"--password=typed": {"", "typed"},
	} {
		parsed, err := newParser(commands).Parse([]string{"push", flag})
		require.NoError(t, err)
		given, err := typed(parsed).settings()
		require.NoError(t, err)
		assert.Equal(t, want, [2]string{given.DatabaseURL, given.Connection.Password}, flag)
	}
}
