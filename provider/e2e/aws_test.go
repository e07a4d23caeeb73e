package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
)

func TestAClusterAloneAndASnapshotBeforeALoss(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	cloud := awstest.New(t)
	cloud.Host(t, url)
	s.Env = cloud.Env()
	inputs := object{"schemaText": users("nickname String?"), "aws": object{"clusterArn": awstest.ClusterARN, "snapshotBeforeDataLoss": true}}
	s.declare(inputs)
	s.ok(up...)
	dbtest.Exec(t, url, `INSERT INTO "User" VALUES (1, 'Ada')`)

	inputs["schemaText"], inputs["acceptDataLossFor"] = users(), []string{"User.nickname"}
	s.declare(inputs)
	s.ok("up", "--yes")
	assert.Equal(t, []string{"User.id"}, columns(t, url))

	// Every run of the CLI is searched for the password, so it is not in the state even encrypted.
	state := s.ok("stack", "export", "--show-secrets")
	var snapshots []*awstest.Snapshot
	cloud.Update(func(s *awstest.State) { snapshots = s.Snapshots })
	require.Len(t, snapshots, 1)
	assert.Contains(t, state, `"snapshotId": "`+snapshots[0].ID+`"`)
}
