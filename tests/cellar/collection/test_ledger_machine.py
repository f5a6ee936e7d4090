"""Any run of adds, moves, drinks, merges, deletes and undos keeps the ledger's rules."""

from collections import Counter
from functools import partial
from itertools import accumulate

import hypothesis
import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from steward import apps
from steward.cellar import tables
from steward.core.calls.caller import OWNER, Origin
from steward.core.errors import StewardError

picks = st.integers(0, 50)
counts = st.integers(1, 3)
has_wines = precondition(lambda machine: machine.wines)


class Ledger(RuleBasedStateMachine):
    def __init__(self, call, database, outcomes):
        super().__init__()
        self.call, self.outcomes = call, outcomes
        with database.as_user(OWNER.id, write=True) as tx:
            for table in (tables.wines, tables.wineries, tables.cellars, tables.changes):
                tx.execute(table.delete())
        self.wines = {}
        self.changes = []
        """Each change's id, with the wines before and after it."""

    def pick(self, number):
        return list(self.wines.values())[number % len(self.wines)]

    def attempt(self, tool, bottles=None, **arguments):
        """A refusal changes nothing, and a success changes the stock by `bottles`."""
        before = self.wines
        try:
            result = self.call(tool, arguments)
        except StewardError as error:
            if error.code not in ("CONFLICT", "VALIDATION_ERROR"):
                raise
            result = None
        listed = self.call("list_wines", {"include_finished": True, "limit": 100})["wines"]
        self.wines = {wine["id"]: self.call("get_wine", {"id": wine["id"]}) for wine in listed}
        self.outcomes[tool, result is not None] += 1
        if result is None:
            assert self.wines == before
        elif result["change_id"]:
            self.changes.append((result["change_id"], before))
            assert bottles in (None, total(self.wines) - total(before))
        return result

    @initialize()
    def stock_up(self):
        self.add("Barolo", 3, 1)
        self.add("Dôle", 2, None)

    @rule(
        name=st.sampled_from(["Barolo", "Dôle", "Chablis"]),
        quantity=counts,
        price=st.none() | st.integers(0, 2),
    )
    def add(self, name, quantity, price):
        assert self.attempt("add_wine", quantity, name=name, winery="Rossi", quantity=quantity, price=price)

    @has_wines
    @rule(number=picks, column=st.integers(1, 2) | st.none(), quantity=counts, lift=st.booleans())
    def move(self, number, column, quantity, lift):
        wine = self.pick(number)
        source = wine["wine_locations"][0]["id"] if lift and wine["wine_locations"] else None
        place = {"cellar": "Home", "shelf": 1, "row": 1, "column": column}
        self.attempt(
            "update_wine_location", 0, id=wine["id"], quantity=quantity, from_location_id=source, **place
        )

    @has_wines
    @rule(number=picks, quantity=counts)
    def drink(self, number, quantity):
        wine = self.pick(number)
        result = self.attempt(
            "add_stock_movement", -quantity, id=wine["id"], movement_type="out", quantity=quantity
        )
        assert (result is not None) == (quantity <= wine["quantity"])

    @precondition(lambda machine: len(machine.wines) > 1)
    @rule(number=picks)
    def merge(self, number):
        assert self.attempt("merge_wines", 0, id=self.pick(number)["id"], into=self.pick(number + 1)["id"])

    @has_wines
    @rule(number=picks)
    def delete(self, number):
        wine = self.pick(number)
        assert self.attempt("delete_wine", -wine["quantity"], id=wine["id"])

    @precondition(lambda machine: machine.changes)
    @rule()
    def undo_the_last(self):
        change_id, before = self.changes[-1]
        assert self.attempt("undo_change", change_id=change_id)
        assert self.wines == before

    @precondition(lambda machine: machine.changes)
    @rule(number=picks)
    def undo_any(self, number):
        self.attempt("undo_change", change_id=self.changes[number % len(self.changes)][0])

    @invariant()
    def history_adds_up_and_places_fit(self):
        slots = []
        for wine in self.wines.values():
            steps = [
                each["quantity"] * (1 if each["movement_type"] == "in" else -1)
                for each in wine["stock_movements"]
            ]
            assert sum(steps) == wine["quantity"]
            assert min(accumulate(reversed(steps), initial=0)) >= 0
            assert sum(each["quantity"] for each in wine["wine_locations"]) <= wine["quantity"]
            slots += {each["column"] for each in wine["wine_locations"]} - {None}
        assert len(slots) == len(set(slots))
        assert len({wine["label"] for wine in self.wines.values()}) == len(self.wines)

    def teardown(self):
        stats = self.call("cellar_stats", {})
        assert stats["bottles"] == total(self.wines) >= stats["bottles_without_price"]


def total(wines):
    return sum(wine["quantity"] for wine in wines.values())


@pytest.mark.both_databases
@pytest.mark.slow
def test_the_ledger_holds(settings, database, midyear):
    outcomes = Counter()
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(apps.connect("cellar", settings)) as service,
    ):
        call = partial(portal.call, service.invoke, Origin(OWNER, "api", 50))
        budget = hypothesis.settings(max_examples=12, stateful_step_count=25)
        run_state_machine_as_test(lambda: Ledger(call, database, outcomes), settings=budget)
    assert outcomes["undo_change", True]
