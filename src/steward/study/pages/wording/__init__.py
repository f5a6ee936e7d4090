"""The pages' words: one table for each language, which templates know as `t`."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any

from starlette.responses import Response

from steward.serving.pages.page import Page
from steward.study.documents.language import is_few


@cache
def table(language: str) -> dict[str, Any]:
    return tomllib.loads((resources.files(__package__) / f"{language}.toml").read_text(encoding="utf-8"))


def show(page: Page, template: str, /, **variables: Any) -> Response:
    return page.render(f"study/{template}.html", t=table(page.language), **variables)


def done(page: Page, path: str, message: str) -> Response:
    return page.redirect(path, table(page.language)["done"][message])


def with_noun(count: int, forms: Sequence[str]) -> str:
    return f"{count} {forms[0 if count == 1 else 1 if is_few(count) else -1]}"
