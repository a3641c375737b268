"""Identifies the language of a sentence, with Lingua."""

from functools import cache, lru_cache

import lingua

from earspan.languages import LANGUAGES

# Every text is compared with these too. They are what T5 writes by mistake, and a text in any other
# Latin-script language resembles one of them more than it resembles an unrelated language.
_RIVAL_CODES = ("en", "de", "fr", "ro")
_LINGUA_CODES = {"zh-Hant": "zh", "yue": "zh", "no": "nb"}
_SAMPLE_CHARACTERS = 32  # time grows with the length, so a text's start is tried first
_SAMPLE_CONFIDENCE = 0.5
_SCREENING_CONFIDENCE = 0.4  # above it, a text is not compared with all languages
_MIN_CONFIDENCE = 0.2


@cache
def _get_lingua_languages() -> dict[str, lingua.Language]:
    by_code = {known.iso_code_639_1.name.lower(): known for known in lingua.Language.all()}
    codes = {code: _LINGUA_CODES.get(code, code) for code in LANGUAGES}
    return {code: by_code[alias] for code, alias in codes.items() if alias in by_code}


@cache
def _get_detector(codes: frozenset[str]) -> lingua.LanguageDetector:
    """Lingua maps a language's model into memory when a text first needs it."""
    known = _get_lingua_languages()
    languages = {known[code] for code in codes if code in known}
    return lingua.LanguageDetectorBuilder.from_languages(*languages).build()


def compute_confidence(text: str, code: str, other_code: str) -> float:
    """Return the confidence, from 0 to 1, that `text` is in the language `code` rather than in
    `other_code` or a rival. It is 1 for a language that Lingua does not know."""
    if code not in _get_lingua_languages():
        return 1.0
    confidence = _compute_confidence(text[:_SAMPLE_CHARACTERS], code, other_code)
    if confidence < _SAMPLE_CONFIDENCE and len(text) > _SAMPLE_CHARACTERS:
        return _compute_confidence(text, code, other_code)
    return confidence


@lru_cache(maxsize=256)  # a stream asks about the same committed words at each step
def _compute_confidence(text: str, code: str, other_code: str) -> float:
    detector = _get_detector(frozenset((code, other_code, *_RIVAL_CODES)))
    return detector.compute_language_confidence(text, _get_lingua_languages()[code])


def detect_other_language(text: str, code: str, other_code: str, min_odds: float) -> str:
    """Return the code of a language that is `min_odds` times as likely for `text` as `code`, or
    else the empty string. `other_code` is the other language of the pair."""
    if compute_confidence(text, code, other_code) > _SCREENING_CONFIDENCE:
        return ""
    known = _get_lingua_languages()
    values = _get_detector(frozenset(known)).compute_language_confidence_values(text)
    best = values[0]
    expected = next(value for value in values if value.language == known[code])
    if best.value < _MIN_CONFIDENCE or best.value < min_odds * expected.value:
        return ""
    codes = [name for name, language in known.items() if language == best.language]
    return min(codes, key=lambda name: name in _LINGUA_CODES)
