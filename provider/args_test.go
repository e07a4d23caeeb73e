package provider

import (
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/inputtest"
)

func TestEveryInputReachesTheSettings(t *testing.T) {
	wanted := inputtest.Samples(input.Top(), input.Resource)
	inputs, failures, err := infer.DefaultCheck[args](t.Context(), resource.FromResourcePropertyMap(resource.NewPropertyMapFromMap(wanted)))
	require.NoError(t, err)
	require.Empty(t, failures)
	inputs.Triggers = []any{"a", 1}
	encoded, err := json.Marshal(inputs.settings())
	require.NoError(t, err)
	var got map[string]any
	require.NoError(t, json.Unmarshal(encoded, &got))
	assert.Equal(t, wanted, got)

	assert.Zero(t, args{}.settings())
}
