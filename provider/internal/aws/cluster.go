package aws

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/rds"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// Cluster is what RDS says of a cluster.
type Cluster struct {
	ARN, Status, Engine string
	// Host is the writer's endpoint, which a new cluster may still lack.
	Host               string
	Port               int
	Database, Username string
	// SecretARN is empty unless RDS manages the master password.
	SecretARN string
	Instances int
}

// Describe fails with failure.CodeDenied if it lacks the permission.
func (a *Account) Describe(ctx context.Context, clusterARN string) (Cluster, error) {
	found, err := a.rds(clusterARN).DescribeDBClusters(ctx, &rds.DescribeDBClustersInput{DBClusterIdentifier: &clusterARN})
	if err != nil {
		return Cluster{}, Classify("describe the cluster "+clusterName(clusterARN), "rds:DescribeDBClusters", err)
	}
	if len(found.DBClusters) == 0 {
		return Cluster{}, failure.New(failure.Permanent, "", "There is no cluster %s", clusterARN)
	}
	c := found.DBClusters[0]
	cluster := Cluster{
		ARN: clusterARN, Status: sdk.ToString(c.Status), Engine: sdk.ToString(c.Engine), Host: sdk.ToString(c.Endpoint),
		Port:     int(sdk.ToInt32(c.Port)),
		Database: sdk.ToString(c.DatabaseName), Username: sdk.ToString(c.MasterUsername), Instances: len(c.DBClusterMembers),
	}
	if c.MasterUserSecret != nil {
		cluster.SecretARN = sdk.ToString(c.MasterUserSecret.SecretArn)
	}
	return cluster, nil
}

func (a *Account) rds(clusterARN string) *rds.Client { return rds.NewFromConfig(a.Config(clusterARN)) }

func clusterName(clusterARN string) string { return clusterARN[strings.LastIndex(clusterARN, ":")+1:] }

// Down is the failure of a cluster that will not come back unaided, and nil for any other.
func (c Cluster) Down() error {
	down := failure.New(failure.Permanent, "", "The cluster %s is %s", clusterName(c.ARN), c.Status)
	switch {
	case c.Status == "stopped", c.Status == "stopping":
		return down.WithHint("A stopped cluster does not wake on a connection. "+
			"Start it with:\n  aws rds start-db-cluster --db-cluster-identifier %s --region %s",
			clusterName(c.ARN), Region(c.ARN))
	case slices.Contains([]string{"deleting", "failed", "cloning-failed", "migration-failed"}, c.Status),
		strings.HasPrefix(c.Status, "inaccessible-encryption-credentials"), strings.HasPrefix(c.Status, "incompatible-"):
		return down.WithHint("It will not recover by itself. See its events in the RDS console.")
	}
	return nil
}

// Explain decides a transient failure by the cluster's status.
func (c Cluster) Explain(failed failure.Error) error {
	if err := c.Down(); err != nil {
		return err
	}
	// A paused cluster is "available" too.
	if c.Status != "available" {
		failed.Message += " (the cluster is " + c.Status + ")"
		failed.Waiting, failed.Hint = true, advice.Plain("Wait until the cluster is available.")
	}
	return &failed
}
