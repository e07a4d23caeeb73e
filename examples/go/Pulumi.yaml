name: dbmigrate-go
description: Push a Prisma schema to a PostgreSQL database that may be asleep
runtime: go
