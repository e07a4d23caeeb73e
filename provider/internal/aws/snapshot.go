package aws

import (
	"context"
	"errors"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/rds"
	"github.com/aws/aws-sdk-go-v2/service/rds/types"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// Snapshot is the state of a cluster snapshot.
type Snapshot struct {
	Ready   bool
	Percent int
}

// Snapshot returns the state of the snapshot with this id, and starts it if there is none. So any
// number of calls take one snapshot.
func (a *Account) Snapshot(ctx context.Context, clusterARN, id string) (Snapshot, error) {
	client := a.rds(clusterARN)
	found, err := client.DescribeDBClusterSnapshots(ctx, &rds.DescribeDBClusterSnapshotsInput{DBClusterSnapshotIdentifier: &id})
	if _, absent := errors.AsType[*types.DBClusterSnapshotNotFoundFault](err); absent || err == nil && len(found.DBClusterSnapshots) == 0 {
		return startSnapshot(ctx, client, clusterARN, id)
	}
	if err != nil {
		return Snapshot{}, Classify("look up the snapshot "+id, "rds:DescribeDBClusterSnapshots", err)
	}
	return snapshotState(found.DBClusterSnapshots[0])
}

func startSnapshot(ctx context.Context, client *rds.Client, clusterARN, id string) (Snapshot, error) {
	started, err := client.CreateDBClusterSnapshot(ctx, &rds.CreateDBClusterSnapshotInput{
		DBClusterIdentifier: new(clusterName(clusterARN)), DBClusterSnapshotIdentifier: &id,
	})
	if _, raced := errors.AsType[*types.DBClusterSnapshotAlreadyExistsFault](err); raced || err == nil && started.DBClusterSnapshot == nil {
		return Snapshot{}, nil
	}
	if err == nil {
		return snapshotState(*started.DBClusterSnapshot)
	}
	classified := Classify("take the snapshot "+id, "rds:CreateDBClusterSnapshot", err)
	// RDS takes one snapshot of a cluster at a time, and none while it is changing.
	_, changing := errors.AsType[*types.InvalidDBClusterStateFault](err)
	if _, busy := errors.AsType[*types.InvalidDBClusterSnapshotStateFault](err); busy || changing {
		classified.Kind, classified.Waiting = failure.Transient, true
	}
	return Snapshot{}, classified
}

func snapshotState(snapshot types.DBClusterSnapshot) (Snapshot, error) {
	status := sdk.ToString(snapshot.Status)
	if status != "available" && status != "creating" && status != "copying" {
		return Snapshot{}, failure.New(failure.Permanent, "", "The snapshot %s is %s",
			sdk.ToString(snapshot.DBClusterSnapshotIdentifier), status)
	}
	return Snapshot{Ready: status == "available", Percent: int(sdk.ToInt32(snapshot.PercentProgress))}, nil
}
