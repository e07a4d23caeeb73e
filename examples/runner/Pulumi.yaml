name: dbmigrate-runner
description: Push a Prisma schema to a private Aurora cluster through a Lambda function in its VPC
runtime: nodejs
config:
  archive:
    type: string
    description: The path of dist/dbmigrate-lambda-vVERSION-linux-arm64.zip, which `make dist` writes
