package hosts_test

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// verdict names a failure as testdata/replies.txt does.
func verdict(failed *failure.Error) string {
	switch {
	case failed.Kind == failure.Permanent:
		return strings.TrimSuffix("fail-"+failed.Code, "-")
	case !failed.Asleep:
		return "wait"
	case errors.Is(failed, session.ErrNotRun):
		return "probe"
	}
	return "lost"
}

func TestReplies(t *testing.T) {
	text, err := os.ReadFile("testdata/replies.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		fields := strings.SplitN(line, " ", 3)
		rejection, classify := &session.Error{State: fields[1], Message: fields[2]}, postgres.Classify
		if len(rejection.State) == 4 {
			rejection.Number, err = strconv.Atoi(rejection.State)
			require.NoError(t, err)
			rejection.State, classify = "HY000", mysql.Classify
		}
		got := classify(rejection)
		assert.Equal(t, fields[0], verdict(got), line)
		assert.ErrorIs(t, got, rejection)

		// The same words from a script, under the catch-all code or its own, are a mistake.
		for _, raised := range []*failure.Error{
			postgres.Classify(&session.Error{State: "P0001", Message: fields[2]}),
			postgres.Classify(&session.Error{State: "XX000", Message: fields[2], Routine: "exec_stmt_raise"}),
			mysql.Classify(&session.Error{State: "45000", Number: 1105, Message: fields[2]}),
			mysql.Classify(&session.Error{State: "HY000", Number: 1105, Message: "Unknown name '" + fields[2] + "'"}),
		} {
			assert.Equal(t, "fail", verdict(raised), line)
		}
	}
}
