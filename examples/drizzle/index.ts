import * as pulumi from "@pulumi/pulumi";
import * as dbmigrate from "pulumi-dbmigrate";

// The folder is the one that `drizzle-kit generate` writes.
const migration = new dbmigrate.DatabaseMigration("app", {
    migrationsPath: "drizzle",
    databaseUrl: new pulumi.Config().requireSecret("databaseUrl"),
});

export const status: pulumi.Output<dbmigrate.Status> = migration.status;
export const attemptCount: pulumi.Output<number> = migration.attemptCount;
export const appliedMigrations: pulumi.Output<string[] | undefined> = migration.appliedMigrations;
