name: dbmigrate-goose
description: Deploy goose's migrations to a PostgreSQL database that may be asleep
runtime: go
