"""English expressions of several number words that the model must read as one notation."""

from collections.abc import Iterator
from functools import cache

import regex

from earspan.languages import LANGUAGES
from earspan.text.numbers import number_pattern
from earspan.text.quantities.number_words import is_number_word, parse_number
from earspan.text.span import Number

_ENGLISH = LANGUAGES["en"]
_DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = {word: str(value) for value, word in enumerate(_DIGIT_WORDS)} | {"oh": "0"}


@cache
def _compile_sequence_pattern() -> regex.Pattern[str]:
    digit = rf"(?:{'|'.join(_DIGITS)})\b"
    return regex.compile(rf"(?i)(?<![\w-]){digit}(?:[ -]{digit}){{2,}}+(?!-)")


def find_digit_sequences(text: str) -> Iterator[Number]:
    """Finds three or more digits in words, such as "nine one one"."""
    for match in _compile_sequence_pattern().finditer(text):
        start, end = match.span()
        words = regex.split("[ -]", match[0].lower())
        digits = "".join(_DIGITS[word] for word in words)
        neighbors = [*text[:start].rsplit(maxsplit=1)[-1:], *text[end:].split(maxsplit=1)[:1]]
        is_part = any(word == "point" or is_number_word(word, _ENGLISH) for word in neighbors)
        is_counting = "123456789".startswith(digits) or "987654321".endswith(digits)
        if is_part or set(words) == {"oh"} or (is_counting and not _has_code_label(text[:start])):
            continue
        yield _build_number(start, end, digits, digits)


def _has_code_label(prefix: str) -> bool:
    labels = "pin|code|number|password|dial|call|extension|room|flight"
    return bool(regex.match(rf"(?ir)\b(?:{labels})(?: is| was|:)? ", prefix))


@cache
def _compile_power_pattern() -> regex.Pattern[str]:
    return regex.compile(
        r"(?i)(?<![\w.,-]|ty )(?P<base>\w+) to the (?P<power>power (?:of )?)?"
        r"(?P<sign>minus |negative )?(?P<exponent>\w+ty[ -](?:one|two|three|four|five|six|seven"
        r"|eight|nine|first|second|third|\w+th)\b|\w+)(?P<power> power\b)?(?![.,]\d)"
    )


def find_powers(text: str) -> Iterator[Number]:
    """The model sees an integer in place of "ten to the minus three", which becomes "10^-3"."""
    for match in _compile_power_pattern().finditer(text):
        base, exponent = _parse_integer(match["base"]), _parse_integer(match["exponent"])
        if (match["power"] or match["sign"]) and base and exponent:
            sign = "-" if match["sign"] else ""
            yield _build_number(*match.span(), base + exponent, f"{base}^{sign}{exponent}")


def _parse_integer(text: str) -> str | None:
    """Returns the digits of a cardinal or an ordinal."""
    if digits := regex.fullmatch(r"([0-9]+)(?:st|nd|rd|th)?", text):
        return digits[1]
    parsed = parse_number(text.replace("-", " "), _ENGLISH)
    return str(parsed[0]) if parsed else None


def _build_number(start: int, end: int, shown: str, localized: str) -> Number:
    pattern = number_pattern(shown)
    return Number(start, end, shown, pattern, localized=localized, shown=shown, shown_end=end)
