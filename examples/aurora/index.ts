import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import * as dbmigrate from "pulumi-dbmigrate";

// The VPC has no gateway: the migration goes through the Data API, and needs no path to the cluster.
const vpc = new aws.ec2.Vpc("app", { cidrBlock: "10.0.0.0/16" });
const zones = aws.getAvailabilityZonesOutput({ state: "available" });
const subnets = [0, 1].map((i) => new aws.ec2.Subnet(`app-${i}`, {
    vpcId: vpc.id,
    cidrBlock: `10.0.${i}.0/24`,
    availabilityZone: zones.names[i],
}));
const subnetGroup = new aws.rds.SubnetGroup("app", { subnetIds: subnets.map((subnet) => subnet.id) });

const cluster = new aws.rds.Cluster("app", {
    engine: aws.rds.EngineType.AuroraPostgresql,
    databaseName: "main",
    masterUsername: "postgres",
    manageMasterUserPassword: true,
    enableHttpEndpoint: true,
    serverlessv2ScalingConfiguration: { minCapacity: 0, maxCapacity: 2, secondsUntilAutoPause: 300 },
    dbSubnetGroupName: subnetGroup.name,
    storageEncrypted: true,
    // So that `pulumi destroy` leaves nothing to pay for. Not for data that matters.
    skipFinalSnapshot: true,
});

const writer = new aws.rds.ClusterInstance("writer", {
    clusterIdentifier: cluster.id,
    engine: aws.rds.EngineType.AuroraPostgresql,
    engineVersion: cluster.engineVersion,
    instanceClass: "db.serverless",
});

const migration = new dbmigrate.DatabaseMigration("app", {
    schemaPath: "prisma/schema.prisma",
    // The cluster supplies the database's name and the managed secret.
    aws: { clusterArn: cluster.arn, dataApi: true, snapshotBeforeDataLoss: true },
    // A cluster restored under the same name keeps its ARN, but gets a new resource id.
    triggers: [cluster.clusterResourceId],
}, { dependsOn: [writer] });

export const schemaHash: pulumi.Output<string> = migration.schemaHash;
export const snapshotId: pulumi.Output<string | undefined> = migration.snapshotId;
