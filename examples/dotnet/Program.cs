using System.Collections.Generic;
using Pulumi;
using Pulumi.Dbmigrate;

return await Deployment.RunAsync(() =>
{
    var migration = new DatabaseMigration("app", new DatabaseMigrationArgs
    {
        SchemaPath = "prisma/schema.prisma",
        DatabaseUrl = new Config().RequireSecret("databaseUrl"),
    });

    return new Dictionary<string, object?>
    {
        ["status"] = migration.Status.Apply(status => status.ToString()),
        ["attemptCount"] = migration.AttemptCount,
        // Give this to a service, and it deploys after each change of the schema.
        ["schemaHash"] = migration.SchemaHash,
    };
});
