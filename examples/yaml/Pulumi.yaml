name: dbmigrate-yaml
description: Push a Prisma schema to a PostgreSQL database that may be asleep
runtime: yaml

config:
  # pulumi config set --secret databaseUrl
  databaseUrl:
    type: string
    secret: true

resources:
  app:
    type: dbmigrate:index:DatabaseMigration
    properties:
      schemaPath: prisma/schema.prisma
      databaseUrl: ${databaseUrl}

outputs:
  status: ${app.status}
  attemptCount: ${app.attemptCount}
  schemaHash: ${app.schemaHash}
