"""Study: cited answers, tests and flashcards from a student's own files."""

from steward.core.i18n.messages import _
from steward.core.manifest import Manifest

MANIFEST = Manifest(
    package=__name__,
    name="study",
    title=_("Study"),
    summary="Turn your lecture files into cited answers, tests and flashcards.",
    colours=("#28528c", "#a3c2f2"),
    icon="M12 7c-2-2-5-2.5-9-2v13c4-.5 7 0 9 2 2-2 5-2.5 9-2V5c-4-.5-7 0-9 2zM12 7v13",
    views="pages.chat:VIEWS",
    settings="settings:StudySettings",
    samples="samples:fill",
    tables="tables",
    reindexer="ingest.reindex:reindex",
    demo_settings=lambda nowhere: {"embeddings": False},
    hourly_limits=["study.utworz", "study.commands", "study.questions"],
    doctor_tool="list_materials",
    backup_nouns={"study_materials": "study file", "study_cards": "flashcard"},
    home_position=3,
)
