package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

type record struct {
	Name  string
	Count int
	Valid bool
	Tags  []string
}

func TestScanStartsEachRowFromZero(t *testing.T) {
	records, err := session.Scan[record](session.Rows{{"a", "2", "true", `["x"]`}, {"", "", "0", ""}, {"c", "-1", "1", `["y"]`}})
	require.NoError(t, err)
	assert.Equal(t, []record{{"a", 2, true, []string{"x"}}, {}, {"c", -1, true, []string{"y"}}}, records)
}

func TestScanNamesWhatDoesNotFit(t *testing.T) {
	_, err := session.Scan[record](session.Rows{{"a", "many", "", ""}})
	assert.ErrorContains(t, err, "record.Count")
	_, err = session.Scan[record](session.Rows{{"a"}})
	assert.ErrorContains(t, err, "the server sent 1 columns")
}
