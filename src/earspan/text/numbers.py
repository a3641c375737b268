"""Numbers in the source, and the ways a translation may write them."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from earspan.languages import Language

_GAPS = " \u00a0\u202f\u2009"
_PLAIN = r"(?:(?<![^\s(=<>$€£-])\.)?\d+(?:[.,:]\d+)*"  # with ".5"
_SPACED = rf"\d{{1,3}}(?:[{_GAPS}]\d{{3}})+(?:[.,]\d+)*(?!\d)"
NUMBER = regex.compile(f"{_SPACED}|{_PLAIN}")
_SIGN = r"(?:(?<![^\s(])[-−](?=\d))?"
_DATE = regex.compile(r"(?:\d\d?/\d\d?/\d\d(?:\d\d)?|\d{4}[-/]\d\d[-/]\d\d)(?![.,:/-]?\d)")
_SIGNED = {
    False: regex.compile(f"{_DATE.pattern}|{_SIGN}{_PLAIN}"),
    True: regex.compile(f"{_DATE.pattern}|{_SIGN}(?:{NUMBER.pattern})"),
}
_CURRENCY_BEFORE = regex.compile(r"(\p{Sc}) ?", regex.REVERSE)
_CURRENCY_AFTER = regex.compile(r" ?(\p{Sc})(?! ?\d)")
_NAME_BEFORE = regex.compile(r"\b[A-Za-z]*[A-Z][A-Za-z]*(?:(?<=[A-Z]{2})-)?", regex.REVERSE)
# East Asian languages count in ten thousands and number their months, so a right translation of
# "3万", "5 million" or "6月" has other digits.
_MYRIAD_LANGUAGES = {"zh", "zh-Hant", "yue", "ja", "ko"}
_SCALE = regex.compile(
    r" ?(?:[多余]?[万萬亿億千百兆月만억천조월]|thousand|[mb]ill?i|trill|[mb]n?\b|Mio|Mrd)",
    regex.IGNORECASE,
)


def groups_by_spaces(language: Language) -> bool:
    return language.code != "en" and not language.word_characters


def find_digits(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each number in digits. A date such as 03/04/2027 is one."""
    return (match.span() for match in _SIGNED[groups_by_spaces(language)].finditer(text))


def is_rescaled(text: str, end: int, source: Language, target: Language) -> bool:
    """Whether a correct translation changes the digits of the number that ends at `end`."""
    differs = (source.code in _MYRIAD_LANGUAGES) != (target.code in _MYRIAD_LANGUAGES)
    return differs and bool(_SCALE.match(text, end))


def widen_to_name(text: str, start: int) -> int:
    """Returns the start of a name such as "A380", whose digits begin at `start`."""
    name = _NAME_BEFORE.match(text, 0, start)
    return name.start() if name else start


def currency_at(text: str, start: int, end: int) -> int | None:
    """Where the currency sign of the number at `text[start:end]` is, if it has one."""
    sign = _CURRENCY_BEFORE.match(text, 0, start)
    if sign and text[: sign.start()].rstrip()[-1:].isdecimal():  # it closes the number before
        sign = None
    sign = sign or _CURRENCY_AFTER.match(text, end)
    return sign.start(1) if sign else None


@lru_cache(maxsize=1024)
def number_pattern(number: str, thousands: str = ",") -> regex.Pattern[str]:
    """The same sign and digits. Thousands may be set off by any one mark or by none, but a
    decimal mark must stay in its place, and differ from it."""
    if _DATE.fullmatch(number):
        return regex.compile(rf"(?<!\d){regex.sub(r'\D', '[-./]', number)}(?!\d)")
    sign = r"(?:[-−–]\p{Zs}?|(?i:minus|moins) )" if number[0] in "-−" else ""
    number = number.lstrip("-−")
    whole = regex.match(rf"[^\D0]\d{{0,2}}(?:[{thousands}{_GAPS}]\d{{3}})+(?!\d)|\d*", number)
    assert whole
    digits = [_digit(character) for character in whole[0] if character.isdecimal()] or ["0?"]
    marks = range(len(digits) - 3, 0, -3)
    for place in marks:
        first = place == marks[-1]
        digits.insert(place, f"([.,'’{_GAPS}])?" if first else r"(?(1)\g<1>)")
    decimal_mark = (r"(?(1)(?!\g<1>))" if marks else "") + "(?:[.,:]| ?h ?)"
    rest = [_digit(char) if char.isdecimal() else decimal_mark for char in number[whole.end() :]]
    return regex.compile(rf"{sign}(?<!\d[.,:]?|\s\.){''.join(digits + rest)}(?![.,:]?\d)")


def _digit(character: str) -> str:
    return f"[{(value := unicodedata.decimal(character))}{chr(ord('０') + value)}{character}]"
