// Command example pushes a Prisma schema.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/sdk/go/dbmigrate"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	migration, err := dbmigrate.NewDatabaseMigration(ctx, "app", &dbmigrate.DatabaseMigrationArgs{
		SchemaPath:  pulumi.String("prisma/schema.prisma"),
		DatabaseUrl: config.RequireSecret(ctx, "databaseUrl"),
	})
	if err != nil {
		return err
	}
	ctx.Export("status", migration.Status)
	ctx.Export("attemptCount", migration.AttemptCount)
	// Give this to a service, and it deploys after each change of the schema.
	ctx.Export("schemaHash", migration.SchemaHash)
	return nil
}
