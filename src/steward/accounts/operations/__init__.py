"""What a signed-in user may do about their own account."""

from typing import Annotated

from pydantic import Field

from steward.core.calls.models import Remark, Result

Short = Annotated[str, Field(min_length=1, max_length=200)]


class Text(Result):
    text: Remark = ""
