"""Units and scale words: how the source writes them, and what a translation may write."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

import regex

from earspan.languages import Language
from earspan.text.quantities.cldr import get_scale_names, get_unit_names, select_plural_form


@dataclass(frozen=True)
class Unit:
    id: str  # CLDR's, or a currency sign
    # Models replace or mistranslate a required unit, so its name must follow the number. For any
    # other unit, it is enough that no different unit follows.
    required: bool = False
    source_aliases: str = ""  # a regex for English forms that CLDR's long names lack
    target_aliases: str = ""  # likewise, for any target language


_FAHRENHEIT = r"(?:°|(?:degrees?|deg\.?) ?)F(?:ahrenheit)?|Fahrenheit"
_TARGET_FAHRENHEIT = r"(?:° ?|(?:Grad|degrés?) (?:de )?)?F(?:ahrenheit|\b)"
UNITS = (
    Unit("length-inch", True, "", r"inch|[\"”″]"),
    Unit("length-foot", True, "ft", r"ft\b|['’′]|fuss"),
    Unit("length-yard", True, "yds?", r"yds?\b|verge"),
    Unit("length-mile", True, "mi", r"mi\b|mille|mph"),
    Unit("length-nautical-mile", True, "", r"nautische\w* Meile|milles? (?:marin|nautique)"),
    Unit("area-acre", True, "", "acre"),
    Unit("area-square-inch", True, r"sq\.? ?in(?:ch(?:es)?)?"),
    Unit("area-square-foot", True, r"sq\.? ?f(?:ee|oo)?t"),
    Unit("area-square-yard", True, r"sq\.? ?y(?:ar)?ds?", "verges? carré"),
    Unit("area-square-mile", True, r"sq\.? ?mi(?:les?)?", "milles? carré"),
    Unit("volume-cubic-foot", True, r"cu\.? ?ft"),
    Unit("volume-cubic-inch", True),
    Unit("volume-cubic-yard", True, "", "verges? cube"),
    Unit("volume-gallon", True, "gal"),
    Unit("volume-quart", True, "qts?", "quart"),
    Unit("volume-pint", True, "", "pint"),
    Unit("volume-fluid-ounce", True, r"fl\.? ?oz", r"fl\.? ?oz"),
    Unit("volume-tablespoon", True, "tbsp", "cuill\\w+ à table"),
    Unit("volume-teaspoon", True, "tsp", "cuill\\w+ à thé"),
    Unit("mass-pound", True, "lbs?", r"lbs?\b|£"),
    Unit("mass-ounce", True, "oz", r"oz\b|Feinunze"),
    Unit("speed-mile-per-hour", True, "mph", r"mph|Meilen|mill?es"),
    Unit("temperature-fahrenheit", True, _FAHRENHEIT, _TARGET_FAHRENHEIT),
    Unit("temperature-celsius", False, r"°C|Celsius", "° ?C|Celsius"),
    Unit("mass-stone"),
    Unit("volume-cup"),
    Unit("length-millimeter", False, "mm|millimetres?", r"mm\b"),
    Unit("length-centimeter", False, "cm|centimetres?", r"cm\b"),
    Unit("length-meter", False, "metres?", r"m\b(?!['’])"),
    Unit("length-kilometer", False, "km|kilometres?", r"km\b"),
    Unit("area-hectare", False, "", r"ha\b"),
    Unit("area-square-meter", False, "square metres?", r"(?:qm|m2)\b"),
    Unit("area-square-kilometer", False, "square kilometres?", r"km2\b"),
    Unit("volume-milliliter", False, "ml|millilitres?", r"ml\b"),
    Unit("volume-liter", False, "litres?"),
    Unit("mass-milligram", False, "mg", r"mg\b"),
    Unit("mass-gram", False, "g", r"g\b"),
    Unit("mass-kilogram", False, "kg|kilos?", r"(?:kg|kilos?)\b"),
    Unit("$", False, "dollars?", r"(?:US[- ]?)?(?:\$|d[oó]ll?ar\w*)|USD"),
    Unit("€", False, "euros?", r"€|euros?\b|EUR\b"),
    Unit("£", False, "", r"£|GBP|Pfund|livres?|lir[eă]\b|libras?|pou?nd|sterlin"),
    Unit("¥", False, "yen", r"¥|yen|yuan"),
)  # fmt: skip
CURRENCIES = {unit.id: unit for unit in UNITS if len(unit.id) == 1}
SCALES = (10**6, 10**9, 10**12)
# Targets in which the name after a number does not change with the case of its noun phrase. In the
# others, forcing CLDR's nominative would replace a correct inflected form.
_CASELESS_TARGETS = {"de", "en", "es", "fr", "it", "nl", "pt", "ro"}
_SCALE_ABBREVIATIONS = {"m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_SCALE_ABBREVIATION = regex.compile(r"(?i)(m|b)\b| ?(mn|bn|tn)\b")
_AFTER_CURRENCY = r"(?<=(?:\p{Sc}|USD|EUR|GBP) ?[\d.,\s]+)"
_BEFORE_RANGE_END = r"(?=(?: ?[-–] ?| \p{L}{1,4} )\d)"  # "5 bis 10 Dollar" names the currency once
_SEPARATOR = r"[\s-]?(?:de |d['’])?(?<!\p{Latin})"


def match_unit(text: str, offset: int, language: Language) -> tuple[Unit, int] | None:
    """Returns the unit that follows the number ending at `offset`, and the end of its name."""
    match = _compile_source_pattern(language).match(text, offset)
    if not match or not match.lastindex:
        return None
    unit = UNITS[match.lastindex - 1]
    if language.code != "en":  # other languages' names are ambiguous: "3 livres" may be books
        unit = replace(unit, required=False)
    return unit, match.end()


@cache
def _compile_source_pattern(language: Language) -> regex.Pattern[str]:
    """Has one capture group for each of `UNITS`."""
    groups = []
    for unit in UNITS:
        names = [_escape_name(name) for name in get_unit_names(unit.id, language).values()]
        if unit.source_aliases and language.code == "en":
            names.append(unit.source_aliases)
        groups.append(f"({'|'.join(names) or '(?!)'})")
    # POSIX matching takes the longest alternative: "miles per hour", not "miles".
    return regex.compile(rf"(?ip)[ -]?(?:{'|'.join(groups)})\b")


def match_scale(
    text: str, offset: int, language: Language, *, is_currency: bool
) -> tuple[int, int] | None:
    """Returns the scale that follows the number ending at `offset`, and the end of its name."""
    if match := _compile_source_scale_pattern(language).match(text, offset):
        assert match.lastindex
        return SCALES[match.lastindex - 1], match.end()
    match = _SCALE_ABBREVIATION.match(text, offset) if language.code == "en" else None
    if match and (is_currency or match[2]):  # without a currency, "5m" may be a length
        return _SCALE_ABBREVIATIONS[(match[1] or match[2]).lower()], match.end()
    return None


@cache
def _compile_source_scale_pattern(language: Language) -> regex.Pattern[str]:
    groups = (
        "|".join(map(_escape_name, get_scale_names(scale, language).values())) or "(?!)"
        for scale in SCALES
    )
    return regex.compile(rf"(?ip)[ -](?:({')|('.join(groups)}))\b")


@cache
def compile_suffix_pattern(
    scale: int | None, unit: Unit | None, language: Language
) -> regex.Pattern[str]:
    """Matches the text after a number if it has the given `scale` and `unit`."""
    pattern = ""
    is_caseless = language.code in _CASELESS_TARGETS
    if scale:
        own = _build_scale_regex([scale], language)
        pattern += f"(?P<scale>{own})"
        if not (is_caseless and get_scale_names(scale, language)):
            pattern = f"(?:{pattern}|(?!{_build_scale_regex(SCALES, language)}))"
    if unit:
        own = _SEPARATOR + build_unit_regex([unit], language)
        no_conflict = f"(?!{_SEPARATOR}{build_unit_regex(UNITS, language)})"
        if is_caseless and unit.id in CURRENCIES:
            pattern = f"(?P<has_sign>{_AFTER_CURRENCY})?{pattern}"
            pattern += f"(?:{own}|(?(has_sign){no_conflict}|{_BEFORE_RANGE_END}))"
        elif is_caseless and unit.required:
            pattern += own
        else:
            pattern += f"(?:{own}|{no_conflict})"
    return regex.compile(pattern, regex.IGNORECASE)


def build_unit_regex(units: Iterable[Unit], language: Language) -> str:
    """Matches each of `units` in the target `language`, with any inflectional ending."""
    alternatives: list[str] = []
    for unit in units:
        alternatives += map(_build_inflected_regex, get_unit_names(unit.id, language).values())
        if unit.target_aliases:
            alternatives.append(unit.target_aliases)
    return f"(?:{'|'.join(dict.fromkeys(alternatives)) or '(?!)'})"


def _build_scale_regex(scales: Iterable[int], language: Language) -> str:
    alternatives: list[str] = []
    for scale in scales:
        alternatives += map(_build_inflected_regex, get_scale_names(scale, language).values())
        abbreviations = get_scale_names(scale, language, "short").values()
        alternatives += (rf"(?-i:{_escape_name(name.rstrip('.'))})\b\.?" for name in abbreviations)
    return f"{_SEPARATOR}(?:{'|'.join(dict.fromkeys(alternatives)) or '(?!)'})"


def _escape_name(name: str) -> str:
    return regex.escape(name, literal_spaces=True).replace(" ", "[ -]")


def _build_inflected_regex(name: str) -> str:
    return _escape_name(name.removeprefix("de ")) + r"\p{Ll}*+"


def format_suffix(value: Decimal, scale: int | None, unit: Unit | None, language: Language) -> str:
    """Returns the words after the number, such as "Millionen Acres"."""
    words = []
    if scale:
        words.append(select_plural_form(get_scale_names(scale, language), value, language))
    if unit:
        name = format_unit(value * (scale or 1), unit, language)
        if scale and language.code == "fr" and unit.id not in CURRENCIES:
            name = ("d'" if name[0] in "aeiouh" else "de ") + name
        words.append(name)
    return language.space.join(words)


def format_unit(value: Decimal, unit: Unit, language: Language) -> str:
    if unit.id in CURRENCIES:
        return unit.id
    name = select_plural_form(get_unit_names(unit.id, language), value, language)
    return regex.sub(r" anglo-saxonnes?", "", name)  # CLDR's French acre
