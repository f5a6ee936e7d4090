"""The page that Study exports for classmates."""

import html
import re

from steward.study.banks.entries import Bank, Entry

_QUESTION = re.compile(r"<legend>\d+\. ([^<]*)</legend>((?:(?!<legend>).)*?)</fieldset>", re.DOTALL)
_OPTION = re.compile(r'<label><input type="\w+" name="q\d+"( data-right)?> ([^<]*)</label>')
_PICTURE = re.compile(r'<img src="([^"]*)"')
_SOLUTION = re.compile(r"<small>([^<]*)</small>")


def read(text: str) -> Bank:
    return Bank(
        Entry(
            html.unescape(question),
            options=[(html.unescape(option), bool(is_key)) for is_key, option in _OPTION.findall(rest)],
            explanation=html.unescape(" ".join(_SOLUTION.findall(rest))),
            pictures=_PICTURE.findall(rest),
        )
        for question, rest in _QUESTION.findall(text)
    )
