name: dbmigrate-aurora
description: Push a Prisma schema to a private Aurora Serverless v2 cluster that pauses at 0 ACU
runtime: nodejs
