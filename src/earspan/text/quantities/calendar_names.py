"""Finds abbreviated English weekdays and months, many of which are also words or names."""

from collections.abc import Iterator
from functools import cache

import regex

from earspan.text.quantities.function_words import is_content_word_next

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
_FULL_NAMES = {name[:3]: name for name in (*_WEEKDAYS, *_MONTHS) if name != "May"}
_FULL_NAMES |= {name: _FULL_NAMES[name[:3]] for name in ("Tues", "Weds", "Thur", "Thurs", "Sept")}
_UNAMBIGUOUS = {"Tue", "Tues", "Weds", "Thurs", "Fri", "Feb", "Sept"}
_CANDIDATE = r"(?<![\w'’])(\p{Lu}\p{Ll}{2,4})(?![\w'’])(?:\.(?=[ ,:–-]))?"
_CONNECTOR = r"(?: ?[-–/&] ?|, |,? (?:and|or|to|through|thru|until|till) )"
_PREPOSITION = r"\b(?i:every|next|last|this|until|till|since|early|late|mid)[ -]"


def is_calendar_abbreviation(word: str) -> bool:
    return word.removesuffix(".") in _FULL_NAMES


def find_calendar_abbreviations(text: str) -> Iterator[tuple[int, int, str]]:
    """Yields the start, end and full name of each. A sentence's final period is not included."""
    for match in regex.finditer(_CANDIDATE, text):
        name = _FULL_NAMES.get(match[1])
        if name and (match[1] in _UNAMBIGUOUS or _has_date_context(text, *match.span(), name)):
            yield *match.span(), name


def _has_date_context(text: str, start: int, end: int, name: str) -> bool:
    before, after, preposition = _compile_context_patterns(name in _WEEKDAYS)
    if before.match(text, 0, start):
        return True
    if date := after.match(text, end):
        if not date.groupdict().get("day") or text[end - 1] == ".":
            return True
        # In "I gave Jan 5 apples", the number counts the noun.
        follows_preposition = regex.match(r"(?ir)\b(?:on|by|from|until|due) ", text[:start])
        return bool(follows_preposition) or not _is_noun_next(text, date.end())
    is_name = text[end + 1 : end + 2].isupper() and is_content_word_next(text, end)
    return not is_name and bool(preposition.match(text, 0, start))


def _is_noun_next(text: str, offset: int) -> bool:
    return is_content_word_next(text, offset) and text[offset + 1].islower()


@cache
def _compile_context_patterns(
    is_weekday: bool,
) -> tuple[regex.Pattern[str], regex.Pattern[str], regex.Pattern[str]]:
    """Returns the patterns for a date before the name, a date after it, and a preposition."""
    month, weekday = _build_name_regex(_MONTHS), _build_name_regex(_WEEKDAYS)
    if is_weekday:
        before = rf"{weekday}{_CONNECTOR}"
        after = rf"{_CONNECTOR}{weekday}|,? {month} \d|[,:]? \d(?!\d\d)|: (?i:closed|open)"
        preposition = rf"{_PREPOSITION}|\b(?i:on|by|closed|open|due) "
    else:
        before = rf"{month}{_CONNECTOR}|(?<![\d.,:])[0-3]?\d(?:st|nd|rd|th)?(?: of |[ -])"
        after = rf"{_CONNECTOR}{month}| (?:\d{{4}}|\d\d?(?:st|nd|rd|th)|(?P<day>[0-3]?\d))\b"
        preposition = rf"{_PREPOSITION}|\b(?i:in|end of) "
    return (
        regex.compile(before, regex.REVERSE),
        regex.compile(after),
        regex.compile(preposition, regex.REVERSE),
    )


def _build_name_regex(names: tuple[str, ...]) -> str:
    abbreviations = [short for short, name in _FULL_NAMES.items() if name in names]
    return rf"\b(?:{'|'.join([*names, *abbreviations])})\b\.?"
