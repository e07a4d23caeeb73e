package aws

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

func TestACrashDoesNotBlockTheUpdateThatReplacesTheFunction(t *testing.T) {
	crashed := failure.From(functionFailure("runner",
		[]byte(`{"errorType": "Runtime.InvalidEntrypoint", "errorMessage": "exec format error"}`)))
	assert.Equal(t, failure.Permanent, crashed.Kind)
	assert.True(t, crashed.Premature)
}
