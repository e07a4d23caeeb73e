import { App, Duration, Stack, aws_ec2 as ec2, aws_lambda as lambda, aws_rds as rds } from "aws-cdk-lib";
import { DatabaseMigration } from "cdk-dbmigrate";

const stack = new Stack(new App(), "Notes");

const vpc = new ec2.Vpc(stack, "Vpc", {
  maxAzs: 2,
  subnetConfiguration: [{ name: "Isolated", subnetType: ec2.SubnetType.PRIVATE_ISOLATED }],
});

// This cluster pauses when idle, so most deployments find it asleep.
const cluster = new rds.DatabaseCluster(stack, "Database", {
  engine: rds.DatabaseClusterEngine.auroraPostgres({ version: rds.AuroraPostgresEngineVersion.of("17.7", "17") }),
  writer: rds.ClusterInstance.serverlessV2("Writer"),
  serverlessV2MinCapacity: 0,
  serverlessV2AutoPauseDuration: Duration.minutes(5),
  defaultDatabaseName: "main",
  storageEncrypted: true,
  vpc,
  vpcSubnets: { subnetType: ec2.SubnetType.PRIVATE_ISOLATED },
});

const migration = new DatabaseMigration(stack, "Migration", { cluster, schemaPath: "prisma/schema.prisma", database: "main" });

// Stands for your application, whose new version must not start before the schema is there.
const service = new lambda.Function(stack, "Service", {
  runtime: lambda.Runtime.NODEJS_24_X,
  handler: "index.handler",
  code: lambda.Code.fromInline("exports.handler = async () => 'ok';"),
  vpc,
  environment: { DATABASE_HOST: cluster.clusterEndpoint.hostname },
});
cluster.connections.allowDefaultPortFrom(service);
service.node.addDependency(migration);
