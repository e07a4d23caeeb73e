name: dbmigrate-drizzle
description: Deploy Drizzle's migrations to a PostgreSQL database that may be asleep
runtime: nodejs
