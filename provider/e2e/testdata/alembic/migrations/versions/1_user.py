import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade():
    print("creating User")
    op.create_table("User", sa.Column("id", sa.Integer, primary_key=True))
