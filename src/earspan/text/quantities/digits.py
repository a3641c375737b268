"""Decides whether digits are a measurement or an identifier, and converts their separators."""

from decimal import Decimal
from functools import cache

import regex

from earspan.languages import Language
from earspan.models.protocol import Tokenizer
from earspan.text.numbers import currency_at
from earspan.text.quantities.cldr import get_number_format

_LABELS = (
    "version|ver|v|release|build|update|patch|firmware|revision|rev|section|subsection|sec|chapter"
    "|clause|paragraph|article|rule|item|step|task|exercise|lesson|figure|fig|table|appendix|annex"
    "|equation|theorem|room|gate|no"
)
_LABEL_BEFORE = regex.compile(rf"(?i)(?:\b(?:{_LABELS})s?\.?|§) ?(?:is |was )?", regex.REVERSE)
_ATTACHED_NAME = regex.compile(r"[A-Za-z]-?|#", regex.REVERSE)
_CAPITALIZED_WORD_BEFORE = regex.compile(r"\b(\p{Ll}*\p{Lu}[\p{L}+#]*) ", regex.REVERSE)
_CURRENCY_CODE = regex.compile(r"\b(?:USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|Rs\.?) ?", regex.REVERSE)
_PREDICATE = regex.compile(r" (?:is|was|has|had|will|and|or|adds|comes|brings|fixes|supports)\b")
_LETTER = regex.compile(r"\p{L}")
_SPACE = r"[ \u00a0\u202f\u2009]"
_CLOCK_PREPOSITION = regex.compile(r"(?i)\b(?:at|from|until|till|by|before|after) ", regex.REVERSE)
_CLOCK_DIGITS = regex.compile(r"(?:[01]?\d|2[0-3])\.[0-5][05]")


@cache
def _compile_number_pattern(language: Language) -> regex.Pattern[str]:
    decimal_separator = get_number_format(language).decimal_separator
    group = rf"(?:{',' if decimal_separator == '.' else r'\.'}|{_SPACE})"
    return regex.compile(
        rf"(?P<sign>[-−]?)(?P<integer>[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[0-9]*)"
        rf"(?:{regex.escape(decimal_separator)}(?P<fraction>[0-9]+))?"
    )


def parse_digits(digits: str, language: Language) -> Decimal | None:
    """Returns None unless `digits` is a well-formed number of `language`, as "1.2.3" is not."""
    match = _compile_number_pattern(language).fullmatch(digits)
    if not match:
        return None
    integer = regex.sub(r"\D", "", match["integer"]) or "0"
    return Decimal(f"{integer}.{match['fraction'] or ''}")


def localize_digits(digits: str, source: Language, target: Language) -> str:
    """`digits` must be well-formed. An integer part without group separators gets none."""
    match = _compile_number_pattern(source).fullmatch(digits)
    assert match
    number_format = get_number_format(target)
    integer = regex.sub(r"\D", number_format.group_separator, match["integer"]) or "0"
    fraction = number_format.decimal_separator + match["fraction"] if match["fraction"] else ""
    return match["sign"] + integer + fraction


def has_currency_code(text: str, start: int) -> bool:
    return bool(_CURRENCY_CODE.match(text, 0, start))


def has_thousands_suffix(text: str, start: int, end: int) -> bool:
    """Whether a "k" at `end` multiplies the number: "$85k", but not "a 5k run" or "4K video"."""
    if text[end : end + 1] not in ("k", "K") or text[end + 1 : end + 2].isalnum():
        return False
    range_start = regex.match(r"(?r)[\d.,]+[kK]?(?: ?[-–] ?| to )", text[:start])
    start = range_start.start() if range_start else start
    if currency_at(text, start, end + 1) is not None or has_currency_code(text, start):
        return True
    nouns = "dollars|euros|pounds|people|users|followers|views|subscribers|miles|steps|words|rows"
    suffix = rf"[kK] (?:{nouns}|USD|EUR|GBP|(?:a|per) (?:year|month))\b"
    return bool(regex.match(suffix, text[end:]))


def _follows_upgrade(text: str, start: int, end: int) -> bool:
    """A forecast is upgraded too, but its number is a percentage."""
    verb = r"\b(?i:upgrad|downgrad|updat|migrat)\w+ (?:it |\p{Lu}\S* )?(?:from|to) "
    if not regex.match(verb, text[:start], regex.REVERSE):
        return False
    return not regex.match(r" to [\d.]+ ?(?:%|per ?cent)", text[end:])


def is_identifier(text: str, start: int, end: int, tokenizer: Tokenizer) -> bool:
    """Whether the number at `text[start:end]` is a version or a section number, not a decimal."""
    if _LABEL_BEFORE.match(text, 0, start) or _ATTACHED_NAME.match(text, 0, start):
        return True
    if _follows_upgrade(text, start, end):
        return True
    name = _CAPITALIZED_WORD_BEFORE.match(text, 0, start)
    if not name or regex.search(r"\.\d{3}$", text[start:end]):
        return False
    word = name[1]
    if not word.istitle() or _PREDICATE.match(text, end):
        return True
    starts_sentence = not _LETTER.search(text, 0, name.start())
    # A proper noun has more tokens in lower case; an ordinary word such as "Take" does not.
    return not starts_sentence or len(tokenizer.encode(word.lower())) > len(tokenizer.encode(word))


def may_be_time(text: str, start: int, end: int) -> bool:
    """Whether the number may be a time in British notation, as in "at 5.30"."""
    return bool(
        _CLOCK_DIGITS.fullmatch(text, start, end) and _CLOCK_PREPOSITION.match(text, 0, start)
    )
