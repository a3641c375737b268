"""Plainer equivalents of English expressions, which replace them in the model's input."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from earspan.text.quantities.calendar_names import find_calendar_abbreviations
from earspan.text.quantities.function_words import is_content_word_next

_MAY_HAVE_ABBREVIATION = regex.compile(
    r"\b(?:Mon|Tues?|Weds?|Thu(?:rs?)?|Fri|Sat|Sun|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b"
)
_SPOON = r"(?i)(?<!\p{L})(?:(tsp|tbsp)s?\b(?:\.(?= \p{L}))?|t(?:ea|able)spoons?\b)"
_AMOUNT_BEFORE = r"(?ir)(\d/\d|[\d.]+|\p{No}|\b(?:an?|one|two|three|four)) ?"
_SPOONS = {"tsp": "teaspoon", "tbsp": "tablespoon"}


class Substitution(NamedTuple):
    start: int
    end: int
    shown: str


def find_paraphrases(text: str) -> Iterator[Substitution]:
    """`text` is English. The substitutions do not overlap, and include no number."""
    if _MAY_HAVE_ABBREVIATION.search(text):
        yield from map(Substitution._make, find_calendar_abbreviations(text))
    lowercase = text.lower()
    if "every other " in lowercase:
        yield from _find_alternations(text)
    if "tsp" in lowercase or "tbsp" in lowercase or "spoon" in lowercase:
        yield from _find_spoon_measures(text)


@cache
def _compile_alternation_pattern() -> regex.Pattern[str]:
    return regex.compile(
        r"(?i)(?<=\bevery )(?<!(?:like|than|\bas) every )other "
        r"(?:(?P<period>hour|day|night|week|weekend|month|year)"
        r"|(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day)|(?P<part>morning|evening))"
        r"\b(?! of\b|['’-])"
    )


def _find_alternations(text: str) -> Iterator[Substitution]:
    """Models translate "every other day" as "every day"."""
    for match in _compile_alternation_pattern().finditer(text):
        if match["weekday"]:
            shown = f"two weeks on {match['weekday']}"
        elif match["part"]:
            shown = f"two days in the {match['part']}"
        else:
            shown = f"two {match['period']}s"
        yield Substitution(*match.span(), shown)


def _find_spoon_measures(text: str) -> Iterator[Substitution]:
    """Shows "2 tsp salt" as "2 teaspoons of salt", since French models omit the ingredient."""
    for match in regex.finditer(_SPOON, text):
        start, end = match.span()
        amount = regex.match(_AMOUNT_BEFORE, text[:start])
        if not amount:
            continue
        is_singular = not regex.fullmatch(r"(?i)[\d.]+(?<!^1)|two|three|four", amount[1])
        shown = match[0]
        if match[1]:
            shown = _SPOONS[match[1].lower()] + ("" if is_singular else "s")
        if is_content_word_next(text, end):
            shown += " of"
        yield Substitution(start, end, shown if text[start - 1] == " " else f" {shown}")
