"""Notices a negation that only one of a source and its translation has."""

from typing import NamedTuple

import regex

from earspan.languages import Language


class _Markers(NamedTuple):
    certain: regex.Pattern[str]
    possible: regex.Pattern[str]  # these too: prefixes and words that a negation may render


def _compile_markers(certain: str, possible: str) -> _Markers:
    patterns = (rf"\b(?:{words})\b" for words in (certain, f"{certain}|{possible}"))
    return _Markers(*(regex.compile(pattern, regex.IGNORECASE) for pattern in patterns))


_MARKERS = {
    "en": _compile_markers(
        r"not|never|nobody|nothing|cannot|\w+n['’]t"
        r"|(?:ca|wo|do|does|did|is|are|was|were|has|have|had|could|should|would)nt",
        r"no\w*|n?either|without|(?:un|in|im|il|ir|dis|mis)\w{4,}|\w+less|hardly|barely"
        r"|little|few|only|yet|until|but|than|instead|anything|(?:fail|lack|refus|stop|ignor)\w*",
    ),
    "de": _compile_markers(
        r"nichts?|nie|niemals|niemand\w*|kein\w*",
        r"nicht\w+|nein|weder|ohne|nirgend\w*|(?:un|miss)\w{4,}|\w+los\w{0,2}|kaum|nur|erst|egal"
        r"|wenig\w*|statt|anstatt|(?:fehl|mangel)\w*",
    ),
    "fr": _compile_markers(
        r"n(?:e |['’])(?:\S+ ){1,3}?(?:pas|jamais|rien)|aucune?",
        r"ne|n|ni|non|pas|sans|rien|jamais|nul\w*|peu|(?:in|im|il|ir|mé)\w{4,}|manqu\w*|plutôt",
    ),
    "ro": _compile_markers(
        r"nu|niciodată|nimeni|nimic", r"n|nici\w*|fără|(?:ne|in|im)\w{4,}|doar|abia|lips\w*"
    ),
}


def has_negation_mismatch(
    source_text: str, target_text: str, source: Language, target: Language
) -> bool:
    """Return whether one text is certainly negated, and the other cannot be. It is False for a
    language without markers."""
    if source.code not in _MARKERS or target.code not in _MARKERS:
        return False
    source_markers = _MARKERS[source.code]
    target_markers = _MARKERS[target.code]
    if source_markers.certain.search(source_text):
        return not target_markers.possible.search(target_text)
    if target_markers.certain.search(target_text):
        return not source_markers.possible.search(source_text)
    return False
