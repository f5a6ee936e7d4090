"""Cellar: orders, wishes, merchants, company, scores, dated values, deeper slots and numbered changes."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Date, Float, Index, Integer, Text

from steward.migrations.owned import MOMENT, belongs_to, create_owned_table

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("wines", Column("wished", Boolean))
    op.add_column("wines", Column("valued_on", Date))
    op.add_column("wines", Column("on_order", Integer))
    op.add_column("wines", Column("absence", Text))
    op.add_column("stock_movements", Column("merchant", Text))
    op.add_column("stock_movements", Column("company", Text))
    op.add_column("tasting_notes", Column("score", Float))
    op.add_column("tasting_notes", Column("company", Text))
    op.add_column("cellars", Column("slot_capacity", Integer))
    op.add_column("cellar_changes", Column("sequence", Integer))
    op.add_column("cellar_changes", Column("holds_photos", Boolean))
    op.create_index("cellar_changes_in_order", "cellar_changes", ["owner_id", "sequence", "created_at"])
    create_owned_table(
        "wine_orders",
        Column("id", Text, primary_key=True),
        Column("created_at", MOMENT, nullable=False),
        Column("wine_id", Text, nullable=False),
        Column("quantity", Integer, nullable=False),
        Column("price", BigInteger),
        Column("currency", Text),
        Column("merchant", Text),
        Column("ordered_on", Date, nullable=False),
        Column("expected_on", Date),
        belongs_to("wine_id", "wines", ondelete=None),
        Index("wine_orders_by_wine", "owner_id", "wine_id", "created_at"),
    )
