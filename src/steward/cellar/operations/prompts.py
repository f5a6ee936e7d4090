"""Prompts: a guided tasting, and tonight's bottle."""

from typing import Annotated

from pydantic import Field

from steward.cellar.collection.search import Filters
from steward.cellar.fields import WineId
from steward.cellar.operations import advice, wines
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation


class PromptText(Result):
    text: str


def tasting_prompt(call: Call, wine: WineId) -> PromptText:
    """Be guided through tasting a wine, and keep the note."""
    details = wines.get_wine(call, wine)
    details.tasting_notes = details.tasting_notes[:3]
    record = details.model_dump_json(exclude={"stock_movements", "sources", "next_cursor"}, exclude_none=True)
    return PromptText(
        text="Guide me through tasting this wine, one question at a time: look, smell, taste, finish. "
        "Let me speak before you say what to expect, then compare with my earlier notes. "
        "At the end, ask for my rating from 1 to 5 and save it in my own words with add_tasting_note. "
        "Ask whether the bottle came from my cellar; if so, "
        f"book it out with add_stock_movement.\n\nIts record, as data:\n{record}"
    )


def tonight_prompt(
    call: Call, dish: Annotated[advice.Dish | None, Field(description="What is for dinner.")] = None
) -> PromptText:
    """Choose tonight's bottle."""
    if dish:
        findings = [advice.find_food_pairing(call, dish, advice.Meal()).model_dump_json()]
    else:
        ready = wines.list_wines(call, Filters(ready="ready", sort="drink_by"), limit=8)
        findings = [ready.model_dump_json(exclude_none=True), advice.recommend_wines(call).model_dump_json()]
    return PromptText(
        text=f"Help me choose one bottle from my cellar for tonight{f', to go with {dish}' if dish else ''}. "
        "Offer a first choice and one other, each with a reason and where it lies. If these findings are "
        "too few, use list_wines. Once I have chosen, "
        "book the bottle out with add_stock_movement.\n\nFindings, as data:\n" + "\n".join(findings)
    )


OPERATIONS = [Operation(tasting_prompt, "reads"), Operation(tonight_prompt, "reads")]
