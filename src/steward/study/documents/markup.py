"""Markdown as its author sees it: without what is hidden, struck out, or meant for a program."""

import html
import re

from steward.study.documents.document import tidy
from steward.study.documents.scripts import lowered, raised

_FRONT_MATTER = re.compile(r"\A\s*---\n(?=[\w-]+:)(?:.*\n){1,200}?(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
# Each span stops at the next opener of its kind, so that unclosed ones cost no more than one pass.
_MARKUP = re.compile(
    r"""
      (?P<code>^(?P<fence>```|~~~)(?s:.*?)(?:^(?P=fence)|\Z) | `[^`\n]+`)
    | (?<![\d%])%%(?s:.*?)%% | <!--(?s:(?!<!--).)*?--> | <style\b[^<]*</style>
    | ~~[^~\n]+~~[ ]? | <(?:del|s)>[^<]*</(?:del|s)>[ ]?
    | !\[\[[^][\n]*\]\] | !\[[^][\n]*\]\([^()\n]*\) | (?<=[ ])\^[a-z0-9-]{6,}$
    | \[\[(?:[^][|\n]*\|)?(?P<link>[^][|\n]+)\]\]
    | (?<![\w=])==(?P<highlight>[^=\s](?:[^=\n]*[^=\s])?)==
    | (?P<entity>&(?:[a-zA-Z]{2,8}|\#\d{2,5});)
    | <sup>(?P<raised>[^<\n]*)</sup> | <sub>(?P<lowered>[^<\n]*)</sub>
    """,
    re.MULTILINE | re.VERBOSE,
)


def visible_text(markdown: str) -> str:
    return _MARKUP.sub(_shown, _FRONT_MATTER.sub("", markdown))


def _shown(span: re.Match[str]) -> str:
    if span["entity"]:
        return tidy(html.unescape(span["entity"]))
    if span["raised"]:
        return raised(span["raised"], span.string[max(span.start() - 20, 0) : span.start()])
    if span["lowered"]:
        return lowered(span["lowered"])
    return span["code"] or span["link"] or span["highlight"] or ""
