package example;

import com.pulumi.Pulumi;
import com.pulumi.dbmigrate.DatabaseMigration;
import com.pulumi.dbmigrate.DatabaseMigrationArgs;

public class App {
    public static void main(String[] args) {
        Pulumi.run(ctx -> {
            var migration = new DatabaseMigration("app", DatabaseMigrationArgs.builder()
                .schemaPath("prisma/schema.prisma")
                .databaseUrl(ctx.config().requireSecret("databaseUrl"))
                .build());

            ctx.export("status", migration.status().applyValue(status -> status.getValue()));
            ctx.export("attemptCount", migration.attemptCount());
            // Give this to a service, and it deploys after each change of the schema.
            ctx.export("schemaHash", migration.schemaHash());
        });
    }
}
