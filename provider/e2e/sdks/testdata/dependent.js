// "cluster" stands for a new cluster: the URL of "app" is secret, and unknown until that exists.
const pulumi = require("@pulumi/pulumi");
const { DatabaseMigration } = require("pulumi-dbmigrate");

const config = new pulumi.Config();
const schemaPath = "prisma/schema.prisma";
const cluster = new DatabaseMigration("cluster", { schemaPath, databaseUrl: config.requireSecret("otherUrl") });
const app = new DatabaseMigration("app", {
    schemaPath,
    databaseUrl: pulumi.interpolate`${config.requireSecret("databaseUrl")}?application_name=${cluster.status}`,
});
new DatabaseMigration("service", { schemaPath, databaseUrl: config.requireSecret("serviceUrl"), triggers: [app.schemaHash] });

exports.status = app.status;
exports.attemptCount = app.attemptCount;
