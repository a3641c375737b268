"""What a column's heading says about it."""

import re
from contextlib import suppress
from functools import cache

from earspan.languages import LANGUAGES, Language, match_language

SOURCE, TARGET = "<source>", "<target>"
SOURCE_LANGUAGE, TARGET_LANGUAGE = "<source language>", "<target language>"
STATUS, FORBIDDEN, KEEP, NOTE = "<status>", "<forbidden>", "<keep>", "<note>"
PART_OF_SPEECH = "<part of speech>"
_ROLES = {
    SOURCE: "source|src|original|from|quelle|ausgangssprache|quellsprache|ausgangstext",
    TARGET: "target|tgt|trg|translations?|translated|to|ziel|zielsprache|zieltext|zielbegriff"
    "|übersetzung|traduction|cible",
    SOURCE_LANGUAGE: "(source|src) (lang|language|locale)( code)?",
    TARGET_LANGUAGE: "(target|tgt|trg) (lang|language|locale)( code)?",
    STATUS: "(usage |administrative )?status|usage",
    FORBIDDEN: "(is )?(forbidden|deprecated|banned|do not use|avoid)( translations?)?",
    NOTE: "(definition|description|meaning|note|comment|context|example)s?",
    PART_OF_SPEECH: "pos|part of speech|partofspeech|class|type|wortart|wortklasse"
    "|(grammatical|lexical) category|catégorie grammaticale|nature",
    KEEP: "dnt|do not translate|untranslatable|non translatable|leave untranslated",
}
_FILLERS = re.compile(r"\b(?:terms?|words?|string|text|phrase|entry|begriff|benennung|terme)\b")
_CODE = re.compile(r"[a-z]{2,3}(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3})){0,2}", re.IGNORECASE)
_NOT_CODES = ("id", "no")  # these head a column of numbers more often than Indonesian or Norwegian


def heading(cell: str, known: tuple[Language, ...]) -> str:
    """A role, a language's label, or "". Languages may be named in any of the `known` ones."""
    if len(cell) > 60:
        return ""
    language = match_language(cell) if _CODE.fullmatch(cell) else None
    if language and (cell.lower() not in _NOT_CODES or language in known):
        return cell
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", cell).casefold()
    words = " ".join(_FILLERS.sub("", spaced).split())
    if not words:
        return SOURCE if spaced.strip() else ""
    if role := next((role for role, names in _ROLES.items() if re.fullmatch(names, words)), ""):
        return role
    # As in "German translation", "Source (en-GB)" and "English (US)".
    rest = re.sub(rf"\b(?:{_ROLES[SOURCE]}|{_ROLES[TARGET]}|language)\b", "", words).split()
    for size in (len(rest), 1):
        name, region = " ".join(rest[:size]), rest[size:]
        language = _names(known).get(name)
        if not language and 0 < len(name) <= 3 and name not in _NOT_CODES:
            language = match_language(name)
        if language and not region:
            return language.code
        if language and (cell.endswith((")", "]")) or len(region[0]) == 2 == len(rest)):
            if language.code == "zh" and {"traditional", "tw", "hant", "hk"} & set(region):
                return "zh-Hant"
            if region[0] not in _NOT_CODES:
                return f"{language.code}-{region[0]}" if len(region[0]) == 2 else language.code
    return ""


@cache
def _names(known: tuple[Language, ...]) -> dict[str, Language]:
    from babel import Locale, UnknownLocaleError

    names = {}
    for code in (*(language.code[:3].rstrip("-") for language in known), "en"):
        with suppress(UnknownLocaleError):
            for label, name in Locale(code).languages.items():
                if language := LANGUAGES.get(label):
                    names[name.casefold()] = language
    return names
