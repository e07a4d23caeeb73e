// Command example deploys a folder of goose's migrations.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/sdk/go/dbmigrate"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	migration, err := dbmigrate.NewDatabaseMigration(ctx, "app", &dbmigrate.DatabaseMigrationArgs{
		MigrationsPath: pulumi.String("migrations"),
		DatabaseUrl:    config.RequireSecret(ctx, "databaseUrl"),
		// A script that would discard stored values is refused, until acceptDataLossFor names them.
		GuardScripts: pulumi.Bool(true),
	})
	if err != nil {
		return err
	}
	ctx.Export("status", migration.Status)
	ctx.Export("attemptCount", migration.AttemptCount)
	ctx.Export("appliedMigrations", migration.AppliedMigrations)
	return nil
}
