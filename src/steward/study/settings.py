"""Study's settings."""

from pydantic import Field

from steward.core.capped import Caps
from steward.core.settings import Settings

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class StudySettings(Settings):
    pdf_seconds: float = Field(120, gt=0, description="How long parsing one material may take.")
    pdf_memory_mb: int = Field(2000, ge=1, description="How much memory parsing one material may take.")
    embeddings: bool = Field(
        True, description="Whether to search by meaning too, where the semantic extra is installed."
    )
    embedding_model: str = Field(
        DEFAULT_EMBEDDING_MODEL,
        description="A BERT sentence model with mean pooling: its name on Hugging Face, or a folder.",
    )
    costly_tokens: int = Field(
        50_000, ge=1, description="A command that would send the model more tokens asks first."
    )

    @property
    def caps(self) -> Caps:
        return Caps(self.pdf_seconds, self.pdf_memory_mb)
