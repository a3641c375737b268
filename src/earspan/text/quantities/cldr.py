"""Locale data from CLDR. It is loaded at the first sentence that has a quantity."""

from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

import regex

from earspan.languages import Language

if TYPE_CHECKING:
    from babel import Locale
    from unicode_rbnf import RbnfEngine

Width = Literal["long", "short"]
_PATTERN_SYNTAX = regex.compile(r"\{0\}|0+|'")
_SPACES = regex.compile(r"\s+")


class NumberFormat(NamedTuple):
    decimal_separator: str
    group_separator: str
    currency_follows: bool


@cache
def load_locale(language: Language) -> Locale:
    from babel import Locale

    return Locale.parse(language.code, sep="-")


@cache
def get_number_format(language: Language) -> NumberFormat:
    locale = load_locale(language)
    symbols = locale.number_symbols["latn"]
    currency_pattern = locale.currency_formats["standard"].pattern
    return NumberFormat(
        decimal_separator=symbols["decimal"],
        # Models write U+0020, and legacy encodings have no U+202F.
        group_separator=_SPACES.sub(" ", symbols["group"]),
        currency_follows=currency_pattern.index("¤") > currency_pattern.index("0"),
    )


def get_unit_names(unit_id: str, language: Language, width: Width = "long") -> dict[str, str]:
    """Maps each plural category to the text that follows the number, such as "feet"."""
    # Babel's public functions return one form at a time, and fall back to other widths.
    patterns = load_locale(language)._data["unit_patterns"].get(unit_id, {}).get(width, {})
    return {
        category: _strip_pattern(pattern)
        for category, pattern in patterns.items()
        if category != "per" and isinstance(pattern, str) and pattern.startswith("{0}")
    }


def get_scale_names(scale: int, language: Language, width: Width = "long") -> dict[str, str]:
    """Maps each plural category to the name of `scale`, such as "Milliarden" for 10**9."""
    formats = load_locale(language).compact_decimal_formats[width]
    patterns = {
        category: by_scale[str(scale)].pattern
        for category, by_scale in formats.items()
        if str(scale) in by_scale
    }
    return {
        category: name
        for category, pattern in patterns.items()
        if pattern.count("0") == 1 and pattern[0] == "0" and (name := _strip_pattern(pattern))
    }


def select_plural_form(names: dict[str, str], value: Decimal, language: Language) -> str:
    category = load_locale(language).plural_form(value)
    return names.get(category) or names.get("other", "")


@lru_cache(maxsize=1024)
def spell_number(value: int, language: Language) -> tuple[str, ...]:
    """Returns the cardinal in each gender and case; nothing if CLDR has no rules for `language`."""
    engine = _load_spelling_engine(language)
    if engine is None:
        return ()
    spellings = engine.format_number(value).text_by_ruleset.values()
    return tuple(dict.fromkeys(spelling.replace("\u00ad", "") for spelling in spellings))


@cache
def _load_spelling_engine(language: Language) -> RbnfEngine | None:
    from unicode_rbnf import RbnfEngine

    if language.code not in RbnfEngine.get_supported_languages():
        return None
    return RbnfEngine.for_language(language.code)


def _strip_pattern(pattern: str) -> str:
    return _SPACES.sub(" ", _PATTERN_SYNTAX.sub("", pattern)).strip()
