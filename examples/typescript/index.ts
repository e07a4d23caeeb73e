import * as pulumi from "@pulumi/pulumi";
import * as dbmigrate from "pulumi-dbmigrate";

const migration = new dbmigrate.DatabaseMigration("app", {
    schemaPath: "prisma/schema.prisma",
    databaseUrl: new pulumi.Config().requireSecret("databaseUrl"),
});

export const status: pulumi.Output<dbmigrate.Status> = migration.status;
export const attemptCount: pulumi.Output<number> = migration.attemptCount;
// Give this to a service, and it deploys after each change of the schema.
export const schemaHash: pulumi.Output<string> = migration.schemaHash;
