from pydantic import Field

from steward.core.settings import Settings


class TallySettings(Settings):
    tally_most: int = Field(100, description="The highest count.")
