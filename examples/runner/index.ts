import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import * as dbmigrate from "pulumi-dbmigrate";

// The VPC has no gateway, so only the function can reach the cluster.
const vpc = new aws.ec2.Vpc("app", { cidrBlock: "10.0.0.0/16", enableDnsHostnames: true });
const zones = aws.getAvailabilityZonesOutput({ state: "available" });
const subnetIds = [0, 1].map((i) => new aws.ec2.Subnet(`app-${i}`, {
    vpcId: vpc.id,
    cidrBlock: `10.0.${i}.0/24`,
    availabilityZone: zones.names[i],
}).id);

const runnerGroup = new aws.ec2.SecurityGroup("runner", {
    vpcId: vpc.id,
    egress: [443, 5432].map((port) => ({ protocol: "tcp", fromPort: port, toPort: port, cidrBlocks: [vpc.cidrBlock] })),
});

function openToRunner(name: string, port: number): pulumi.Output<string> {
    return new aws.ec2.SecurityGroup(name, {
        vpcId: vpc.id,
        ingress: [{ protocol: "tcp", fromPort: port, toPort: port, securityGroups: [runnerGroup.id] }],
    }).id;
}

// The function reads the password through this endpoint, which is billed by the hour.
const secrets = new aws.ec2.VpcEndpoint("secrets", {
    vpcId: vpc.id,
    serviceName: pulumi.interpolate`com.amazonaws.${vpc.region}.secretsmanager`,
    vpcEndpointType: "Interface",
    privateDnsEnabled: true,
    subnetIds,
    securityGroupIds: [openToRunner("secrets", 443)],
});

const cluster = new aws.rds.Cluster("app", {
    engine: aws.rds.EngineType.AuroraPostgresql,
    databaseName: "main",
    masterUsername: "postgres",
    manageMasterUserPassword: true,
    serverlessv2ScalingConfiguration: { minCapacity: 0, maxCapacity: 2, secondsUntilAutoPause: 300 },
    dbSubnetGroupName: new aws.rds.SubnetGroup("app", { subnetIds }).name,
    vpcSecurityGroupIds: [openToRunner("cluster", 5432)],
    storageEncrypted: true,
    // So that `pulumi destroy` leaves nothing to pay for. Not for data that matters.
    skipFinalSnapshot: true,
});
const secretArn = cluster.masterUserSecrets[0].secretArn;

const writer = new aws.rds.ClusterInstance("writer", {
    clusterIdentifier: cluster.id,
    engine: aws.rds.EngineType.AuroraPostgresql,
    engineVersion: cluster.engineVersion,
    instanceClass: "db.serverless",
});

const role = new aws.iam.Role("runner", {
    assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: "lambda.amazonaws.com" }),
});
const networkAndLogs = new aws.iam.RolePolicyAttachment("runner", {
    role: role.name,
    policyArn: aws.iam.ManagedPolicy.AWSLambdaVPCAccessExecutionRole,
});
const readSecret = new aws.iam.RolePolicy("runner", {
    role: role.name,
    policy: {
        Version: "2012-10-17",
        Statement: [{ Effect: "Allow", Action: "secretsmanager:GetSecretValue", Resource: secretArn }],
    },
});

const runner = new aws.lambda.Function("runner", {
    code: new pulumi.asset.FileArchive(new pulumi.Config().require("archive")),
    runtime: aws.lambda.Runtime.CustomAL2023,
    architectures: ["arm64"],
    handler: "bootstrap",
    memorySize: 512,
    timeout: 900,
    role: role.arn,
    vpcConfig: { subnetIds, securityGroupIds: [runnerGroup.id] },
}, { dependsOn: [networkAndLogs, readSecret, secrets] });

const migration = new dbmigrate.DatabaseMigration("app", {
    schemaPath: "prisma/schema.prisma",
    // With clusterArn in place of these, the VPC would need an endpoint for RDS's API too.
    connection: { host: cluster.endpoint, port: cluster.port, database: cluster.databaseName },
    aws: { runnerFunction: runner.arn, secretArn },
    // A cluster restored under the same name keeps its endpoint, but gets a new resource id.
    triggers: [cluster.clusterResourceId],
}, { dependsOn: [writer] });

export const schemaHash: pulumi.Output<string> = migration.schemaHash;
