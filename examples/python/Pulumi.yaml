name: dbmigrate-python
description: Push a Prisma schema to a PostgreSQL database that may be asleep
runtime:
  name: python
  options:
    virtualenv: venv
