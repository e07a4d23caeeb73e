import os

from alembic import context
from sqlalchemy import create_engine

# A careless project, whose secrets the tests look for in the logs.
print("connecting to", os.environ["DATABASE_URL"])

with create_engine(os.environ["DATABASE_URL"]).connect() as connection:
    context.configure(connection=connection)
    with context.begin_transaction():
        context.run_migrations()
