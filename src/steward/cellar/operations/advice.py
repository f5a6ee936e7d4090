"""Statistics, pairing, recommendations and the drinking plan."""

from collections.abc import Sequence
from statistics import fmean
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import select

from steward.cellar.advice import holdings, meals, plan, recommend, stats
from steward.cellar.advice.holdings import IN_STOCK, Bottles, Held
from steward.cellar.collection import lookup, places
from steward.cellar.collection.search import ESTIMATE_A_WINDOW
from steward.cellar.fields import Name, Price, WineType, today
from steward.cellar.knowledge import dishes
from steward.cellar.results import WineSummary, wine_fields
from steward.cellar.tables import Amount, wines
from steward.core.calls.call import Call
from steward.core.calls.models import Input, Remark, Result
from steward.core.calls.operation import SPREAD, Operation
from steward.core.i18n.messages import by_audience, joined
from steward.core.storage.database import Transaction
from steward.core.text import counted

MAX_IN_PLAN = 15
PER_COURSE = 5
WORTH_BUYING_AGAIN = 4

_IS_RATED = wines.c.rating.is_not(None)
_ANY_RATED = select(wines.c.id).where(_IS_RATED).limit(1)

_UNKNOWN_DISH = joined(
    "That dish is not known. Name its main ingredient and how it is cooked, such as 'grilled lamb'.",
    by_audience("Or give the styles that you think fit.", terminal="", page=""),
)
_NOTHING_FITS = joined(
    "Nothing in stock fits this dish.", by_audience("`classics` names what would.", terminal="", page="")
)
_NO_RATINGS = joined(
    "No wine is rated yet.",
    by_audience(
        "Record some with add_tasting_note.",
        terminal="Rate one with steward cellar drink --rating.",
        page="Add a note to one, on its page.",
    ),
)
_NO_PACE = joined(
    "No bottle was drunk in the last two years, so there is no pace.",
    by_audience("Give bottles_per_year.", terminal="Give --bottles-per-year.", page=""),
)
_PLAN_IS_CUT = joined(
    f"Each list shows its {MAX_IN_PLAN} most pressing.",
    by_audience(
        "list_wines, sorted by drink_by, has all.",
        terminal="For all, run steward cellar list --sort drink_by.",
        page="Timeline has all.",
    ),
)

Few = Annotated[int, Field(ge=1, le=20, description="How many.")]
Dish = Annotated[str, Field(min_length=1, max_length=500)]


class Suggestion(WineSummary):
    score: float
    reasons: list[str]
    places: list[str]


class Meal(Input):
    styles: list[Name] = Field(
        default_factory=list,
        max_length=10,
        description="Grapes, places or types that you think fit, best first.",
    )
    courses: list[Dish] = Field(default_factory=list, max_length=5, description="Further dishes.")
    occasion: Literal["everyday", "special"] = Field("everyday", description="Special favours grand bottles.")
    max_price: Price | None = Field(None, description="Per bottle.")
    guests: int | None = Field(None, ge=1, le=1000, description="How many drink.")


class Pairing(Suggestion):
    bottles_needed: int | None


class Course(Result):
    dish: str
    understood_as: str | None
    pairings: list[Pairing]
    classics: list[str]
    note: Remark | None
    source: str = "rule"


class Pairings(Course):
    courses: list[Course] = Field(default_factory=list)


class Liking(Result):
    kind: str
    name: str
    rating: float
    wines: int


class Recommendations(Result):
    recommendations: list[Suggestion]
    buy_again: list[WineSummary]
    likes: list[Liking]
    note: Remark | None
    source: str = "rule"


class AtRisk(WineSummary):
    bottles_left_over: int


class DrinkPlan(Result):
    bottles_per_year: float | None
    entering: list[WineSummary]
    leaving: list[WineSummary]
    past: list[WineSummary]
    at_risk: list[AtRisk]
    totals: dict[str, int]
    """How many wines each list has in all."""
    bottles_at_risk: int
    note: Remark | None


def cellar_stats(call: Call) -> stats.Stats:
    """Bottles and wines in stock, their cost by currency, and breakdowns."""
    return stats.gather(call.tx)


def find_food_pairing(
    call: Call,
    dish: Annotated[Dish, Field(description="Such as 'grilled lamb'.")],
    meal: Annotated[Meal, SPREAD],
    limit: Few = 5,
) -> Pairings:
    """Rank the bottles in stock for a dish, with reasons. Your styles replace the rules' judgement."""
    held = holdings.where(call.tx, IN_STOCK)
    occasion = meals.Occasion(
        meal.occasion == "special", meal.guests, bool(meal.courses), meals.grand_prices(held)
    )
    limit = min(limit, PER_COURSE) if meal.courses else limit
    first = _course(call, held, dish, meal, occasion, limit)
    later = [
        _course(call, held, each, meal.model_copy(update={"styles": []}), occasion, limit)
        for each in meal.courses
    ]
    return Pairings(**dict(first), courses=later)


def _course(
    call: Call, held: Sequence[Held], dish: str, meal: Meal, occasion: meals.Occasion, limit: int
) -> Course:
    understood, notes = dishes.understand(dish), []
    if meal.styles:
        fitting, missing = meals.for_styles(held, meal.styles)
        notes += [f"Nothing in stock is of the style {' or '.join(missing)}."] if missing else []
    elif understood:
        fitting, unjudged = meals.for_dish(held, understood)
        notes += [] if fitting else [_NOTHING_FITS]
        notes += (
            [f"Left out for having no type, grape or region: {counted(unjudged, 'wine')}."]
            if unjudged
            else []
        )
    else:
        fitting, notes = [], [_UNKNOWN_DISH]
    if meal.max_price is not None:
        most, currency, before = meal.max_price * Amount.PARTS, call.settings.currency, len(fitting)
        fitting = [
            each
            for each in fitting
            if each.wine.price is not None and each.wine.currency == currency and each.wine.price <= most
        ]
        if over := before - len(fitting):
            notes.append(
                f"Left out for costing more, or having no price in {currency}: {counted(over, 'wine')}."
            )
    best = [
        choice._replace(score=max(1, min(100, round(100 * choice.score / meals.PERFECT_MATCH))))
        for choice in meals.best(fitting, occasion, limit, varied=not meal.styles)
    ]
    return Course(
        dish=dish,
        understood_as=understood.name if understood else None,
        pairings=[
            Pairing(**dict(shown), bottles_needed=occasion.bottles_needed(choice.wine))
            for choice, shown in zip(best, _suggestions(call.tx, best), strict=True)
        ],
        classics=list(understood.classics[:5]) if understood else [],
        note=joined(*notes) or None,
        source="assistant" if meal.styles else "rule",
    )


def recommend_wines(
    call: Call,
    wine_type: Annotated[WineType | None, Field(description="Only this type.")] = None,
    limit: Few = 5,
) -> Recommendations:
    """From the user's own ratings: what to open (score is the expected rating), and what to buy again."""
    if not call.tx.first(_ANY_RATED):
        return Recommendations(recommendations=[], buy_again=[], likes=[], note=_NO_RATINGS)
    known = holdings.where(call.tx, IN_STOCK | _IS_RATED)
    taste = recommend.Taste([wine for wine in known if wine.rating])
    of_type = [wine for wine in known if wine_type in (None, wine.character.wine.wine_type)]
    choices = taste.best([wine for wine in of_type if wine.quantity], limit)
    again = [wine for wine in of_type if (wine.rating or 0) >= WORTH_BUYING_AGAIN and wine.quantity <= 1]
    return Recommendations(
        recommendations=_suggestions(call.tx, choices),
        buy_again=_summaries(call.tx, sorted(again, key=lambda wine: -(wine.rating or 0))[:limit]),
        likes=[
            Liking(
                kind=each.kind, name=each.name, rating=round(fmean(each.ratings), 2), wines=len(each.ratings)
            )
            for each in taste.favourites()[:8]
        ],
        note=None if choices else "Nothing in stock is like the wines that you rated well.",
    )


def drink_plan(
    call: Call,
    years: Annotated[int, Field(ge=0, le=30, description="How far beyond this year.")] = 1,
    bottles_per_year: Annotated[
        float | None, Field(gt=0, le=100_000, description="Default: the recorded pace.")
    ] = None,
) -> DrinkPlan:
    """What enters or leaves its drinking window, and what will be past it at the user's pace."""
    found = plan.make(call.tx, years, bottles_per_year)
    totals = {name: len(getattr(found, name)) for name in ("entering", "leaving", "past", "at_risk")}
    notes = []
    if found.bottles_per_year is None:
        notes.append(_NO_PACE)
    if found.without_window:
        notes.append(f"Left out for having no window: {counted(len(found.without_window), 'wine')}.")
        notes.append(ESTIMATE_A_WINDOW)
    if max(totals.values()) > MAX_IN_PLAN:
        notes.append(_PLAN_IS_CUT)
    at_risk = found.at_risk[:MAX_IN_PLAN]
    return DrinkPlan(
        bottles_per_year=found.bottles_per_year,
        entering=_summaries(call.tx, found.entering[:MAX_IN_PLAN]),
        leaving=_summaries(call.tx, found.leaving[:MAX_IN_PLAN]),
        past=_summaries(call.tx, found.past[:MAX_IN_PLAN]),
        at_risk=[
            AtRisk(**dict(shown), bottles_left_over=left)
            for shown, (_, left) in zip(
                _summaries(call.tx, [wine for wine, _ in at_risk]), at_risk, strict=True
            )
        ],
        totals=totals,
        bottles_at_risk=sum(left for _, left in found.at_risk),
        note=joined(*notes) or None,
    )


def _summaries(tx: Transaction, chosen: Sequence[Held | Bottles]) -> list[WineSummary]:
    return [WineSummary(**wine_fields(wine)) for wine in lookup.several(tx, [each.id for each in chosen])]


def _suggestions(tx: Transaction, choices: Sequence[recommend.Candidate]) -> list[Suggestion]:
    chosen = lookup.several(tx, [choice.wine.id for choice in choices])
    return [
        Suggestion(
            **wine_fields(wine),
            score=choice.score,
            reasons=[*choice.reasons, *recommend.timing(wine.window, today().year)[1]],
            places=[each.place for each in places.of_wine(tx, wine.id)[:3]],
        )
        for wine, choice in zip(chosen, choices, strict=True)
    ]


OPERATIONS = [
    Operation(cellar_stats, "reads", "Statistics"),
    Operation(find_food_pairing, "reads", "Pair a dish"),
    Operation(recommend_wines, "reads", "Recommend wines"),
    Operation(drink_plan, "reads", "Plan what to drink"),
]
