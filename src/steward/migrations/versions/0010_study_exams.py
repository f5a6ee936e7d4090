"""Study's imported questions, pictures, scores and plans for an exam."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Index, Integer, LargeBinary, Text, UniqueConstraint

from steward.migrations.owned import MOMENT, belongs_to, create_owned_table

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("study_passages", Column("has_figure", Boolean))
    op.add_column("study_passages", Column("has_table", Boolean))
    op.add_column("study_passages", Column("bold", JSON))
    op.add_column("study_results", Column("drawn", Text))
    op.add_column("study_cards", Column("bank", Text))
    op.add_column("study_cards", Column("linked_to", Text))
    op.add_column("study_cards", Column("pictures", JSON))
    op.add_column("study_cards", Column("answer_pictures", JSON))
    op.add_column("study_cards", Column("reviews", Integer))
    create_owned_table(
        "study_questions",
        Column("id", Text, primary_key=True),
        Column("key", Text, nullable=False),
        Column("bank", Text, nullable=False),
        Column("category", Text, nullable=False),
        Column("question", Text, nullable=False),
        Column("options", JSON, nullable=False),
        Column("is_ordered", Boolean, nullable=False),
        Column("explanation", Text, nullable=False),
        Column("pictures", JSON, nullable=False),
        Column("source", JSON, nullable=False),
        Column("linked_to", Text, nullable=False),
        Column("created_at", MOMENT, nullable=False),
        UniqueConstraint("owner_id", "key", name="study_questions_by_key"),
    )
    create_owned_table(
        "study_pictures",
        Column("id", Text, primary_key=True),
        Column("content", LargeBinary, nullable=False),
    )
    create_owned_table(
        "study_scores",
        Column("id", Text, primary_key=True),
        Column("result_id", Text, nullable=False),
        Column("correct", Integer, nullable=False),
        Column("total", Integer, nullable=False),
        Column("seconds", Integer),
        Column("created_at", MOMENT, nullable=False),
        belongs_to("result_id", "study_results"),
        Index("study_scores_by_result", "owner_id", "result_id"),
    )
    create_owned_table(
        "study_plans",
        Column("id", Text, primary_key=True),
        Column("syllabus", JSON, nullable=False),
        Column("exam_date", Text, nullable=False),
        Column("minutes", Integer, nullable=False),
        Column("time_zone", Text, nullable=False),
        Column("created_at", MOMENT, nullable=False),
    )
    create_owned_table(
        "study_readings",
        Column("section_id", Text, primary_key=True),
        Column("read_at", MOMENT, nullable=False),
    )
