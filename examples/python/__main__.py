import pulumi
import pulumi_dbmigrate as dbmigrate

migration: dbmigrate.DatabaseMigration = dbmigrate.DatabaseMigration(
    "app",
    schema_path="prisma/schema.prisma",
    database_url=pulumi.Config().require_secret("databaseUrl"),
)

pulumi.export("status", migration.status)
pulumi.export("attemptCount", migration.attempt_count)
# Give this to a service, and it deploys after each change of the schema.
pulumi.export("schemaHash", migration.schema_hash)
