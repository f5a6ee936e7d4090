"""Study's tables."""

from sqlalchemy import JSON, Boolean, Column, Index, Integer, LargeBinary, Text, UniqueConstraint

from steward.core.storage.ownership import Moment, belongs_to, owned_table

# A new version of a file is a new row, so whatever is derived from an id never goes stale.
materials = owned_table(
    "study_materials",
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("digest", Text, nullable=False),
    Column("pages", Integer, nullable=False),
    Column("passages", Integer, nullable=False),
    Column("language", Text, nullable=False),
    Column("ocr_pages", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    UniqueConstraint("owner_id", "category", "name", name="study_materials_by_name"),
)

originals = owned_table(
    "study_originals",
    Column("material_id", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
    belongs_to("material_id", "study_materials"),
)

pages = owned_table(
    "study_pages",
    Column("material_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("label", Text),
    Column("text", Text, nullable=False),
    belongs_to("material_id", "study_materials"),
)

passages = owned_table(
    "study_passages",
    Column("material_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("page", Integer, nullable=False),
    Column("page_label", Text),
    Column("heading", Text),
    Column("text", Text, nullable=False),
    Column("has_figure", Boolean),
    Column("has_table", Boolean),
    Column("bold", JSON(none_as_null=True)),
    belongs_to("material_id", "study_materials"),
)

segments = owned_table(
    "study_segments",
    Column("material_id", Text, primary_key=True),
    Column("terms", LargeBinary, nullable=False),
    Column("postings", LargeBinary, nullable=False),
    Column("passages", LargeBinary, nullable=False),
    belongs_to("material_id", "study_materials"),
)

vectors = owned_table(
    "study_vectors",
    Column("material_id", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("model", Text, nullable=False),
    Column("windows", LargeBinary, nullable=False),
    belongs_to("material_id", "study_materials"),
)

# Files that wait to be read in the background, or, with a problem and no content, that could not be.
# `recognised` has a scan's pages so far, or else the problem as data.
unread = owned_table(
    "study_unread",
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("problem", Text),
    Column("recognised", JSON, nullable=False),
    Column("content", LargeBinary, nullable=False),
    UniqueConstraint("owner_id", "category", "name", name="study_unread_by_name"),
)

results = owned_table(
    "study_results",
    Column("id", Text, primary_key=True),
    Column("command", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("generated_by", Text, nullable=False),
    Column("pending", Boolean, nullable=False),
    Column("finished_parts", JSON, nullable=False),
    Column("content", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("drawn", Text),
    Index("study_results_by_age", "owner_id", "created_at"),
)

# Cards and attempts name their file and do not point at it: they outlive its versions.
cards = owned_table(
    "study_cards",
    Column("id", Text, primary_key=True),
    Column("key", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("answer", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("source", JSON, nullable=False),
    Column("generated_by", Text, nullable=False),
    Column("memory", JSON(none_as_null=True)),
    Column("due_at", Moment, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("bank", Text),
    Column("linked_to", Text),
    Column("pictures", JSON),
    Column("answer_pictures", JSON),
    Column("reviews", Integer),
    UniqueConstraint("owner_id", "key", name="study_cards_by_key"),
    Index("study_cards_due", "owner_id", "due_at"),
)

# Imported ones. Those made here are in their results.
questions = owned_table(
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
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("owner_id", "key", name="study_questions_by_key"),
)

pictures = owned_table(
    "study_pictures",
    Column("id", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

scores = owned_table(
    "study_scores",
    Column("id", Text, primary_key=True),
    Column("result_id", Text, nullable=False),
    Column("correct", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("seconds", Integer),
    Column("created_at", Moment, nullable=False),
    belongs_to("result_id", "study_results"),
    Index("study_scores_by_result", "owner_id", "result_id"),
)

plans = owned_table(
    "study_plans",
    Column("id", Text, primary_key=True),
    Column("syllabus", JSON, nullable=False),
    Column("exam_date", Text, nullable=False),
    Column("minutes", Integer, nullable=False),
    Column("time_zone", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
)

readings = owned_table(
    "study_readings",
    Column("section_id", Text, primary_key=True),
    Column("read_at", Moment, nullable=False),
)

attempts = owned_table(
    "study_attempts",
    Column("id", Text, primary_key=True),
    Column("item_id", Text, nullable=False),
    Column("response", Text, nullable=False),
    Column("correct", Boolean, nullable=False),
    Column("source", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Index("study_attempts_by_age", "owner_id", "created_at"),
)

cells = owned_table(
    "study_cells",
    Column("id", Text, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("type", Text, nullable=False),
    Column("content", Text, nullable=False),
    Column("response", JSON(none_as_null=True)),
    Column("resources", JSON, nullable=False),
    Column("basis", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
)

executions = owned_table(
    "study_executions",
    Column("id", Text, primary_key=True),
    Column("command", Text, nullable=False),
    Column("files", JSON, nullable=False),
    Column("generated_by", Text, nullable=False),
    Column("result_id", Text),
    Column("error", Text),
    Column("input_tokens", Integer, nullable=False, default=0),
    Column("output_tokens", Integer, nullable=False, default=0),
    Column("created_at", Moment, nullable=False),
    Index("study_executions_by_age", "owner_id", "created_at"),
)
