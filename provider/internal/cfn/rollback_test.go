package cfn_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
)

// lossyRevert is the schema from before the nickname, with leave to drop it.
func lossyRevert() object { return object{"schemaText": users(), "acceptDataLoss": "true"} }

func TestARollbackPushesNothingAndCompletes(t *testing.T) {
	s := newStack(t)
	before := s.succeeds("Create", lossyRevert())
	s.withAda().proxy.Sleep(dbtest.Refuse)
	for _, status := range []string{
		"UPDATE_ROLLBACK_IN_PROGRESS", "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS", "ROLLBACK_IN_PROGRESS",
		"IMPORT_ROLLBACK_IN_PROGRESS",
	} {
		s.status(status)
		assert.Equal(t, before["schemaHash"], s.succeeds("Update", lossyRevert())["schemaHash"], status)
		assert.Len(t, s.succeeds("Update", object{"schemaPath": "gone.prisma", "misspelt": "true"}), len(before), status)
	}
	assert.Equal(t, "[[1 Ada]]", s.rows())
}

func TestARevertOnPurposeIsAGuardedPush(t *testing.T) {
	s := newStack(t).withAda()
	_, err := s.send("Update", object{"schemaText": users()})
	require.ErrorContains(t, err, "forbidden")
	s.succeeds("Update", lossyRevert())
	assert.Equal(t, "[[1]]", s.rows())
}

func TestASnapshotIsTakenOfTheFunctionsOwnCluster(t *testing.T) {
	s := newStack(t).withAda()
	s.resource.Defaults.AWS.ClusterARN = awstest.ClusterARN
	properties := lossyRevert()
	properties["aws"] = object{"snapshotBeforeDataLoss": "true"}
	assert.NotEmpty(t, s.succeeds("Update", properties)["snapshotId"])
	assert.Len(t, s.Calls("CreateDBClusterSnapshot"), 1)
}

func TestNothingIsPushedWithoutTheStatus(t *testing.T) {
	s := newStack(t).withAda()
	for _, c := range []struct {
		want  string
		fault func(*awstest.State)
	}{
		{"does not exist", func(s *awstest.State) { s.StackStatus = "" }},
		{"Allow cloudformation:DescribeStacks", func(s *awstest.State) { s.Denied["DescribeStacks"] = true }},
		{"Rate exceeded", func(s *awstest.State) { s.Throttled["DescribeStacks"] = 100 }},
	} {
		s.Update(c.fault)
		_, err := s.send("Update", lossyRevert())
		require.ErrorContains(t, err, c.want)
		require.ErrorContains(t, err, "Nothing was pushed")
	}
	assert.Equal(t, "[[1 Ada]]", s.rows())
}

func TestAThrottledStatusIsReadAgain(t *testing.T) {
	s := newStack(t).withAda()
	s.Update(func(s *awstest.State) {
		s.StackStatus, s.Throttled["DescribeStacks"] = "UPDATE_ROLLBACK_IN_PROGRESS", 3
	})
	s.succeeds("Update", lossyRevert())
	assert.Len(t, s.Calls("DescribeStacks"), 4)
	assert.Equal(t, "[[1 Ada]]", s.rows())
}

func TestAStackIDThatIsNoARNIsNotLookedUp(t *testing.T) {
	s := newStack(t).withAda()
	s.id = awstest.StackName
	s.succeeds("Update", lossyRevert())
	assert.Empty(t, s.Calls("DescribeStacks"))
	assert.Equal(t, "[[1]]", s.rows())
}
