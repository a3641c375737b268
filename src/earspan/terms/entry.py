"""A glossary's entries, and the words that they are looked up by."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import regex

from earspan.errors import InputError
from earspan.languages import UNSPACED

MAX_TERM_CHARACTERS = 300
MAX_FORMS = 100  # of a term in a file or on a server, and as many that are banned
_IN_WORD = rf"[[\p{{L}}\p{{M}}\p{{N}}\u00ad\u200c\u200d]--[{UNSPACED}]]"
_HYPHEN = r"[-\u2010\u2011]"
# A hyphen inside a word counts as a space: "heat-pump" is "heat pump". "C++" and "3.5" are words.
WORD = regex.compile(
    rf"{_IN_WORD}+(?:(?<=\d)[.,:](?=\d){_IN_WORD}+)*(?:[+#]+(?!\w))?"
    rf"|(?!(?<=\w){_HYPHEN}\w)\S\p{{M}}*",
    regex.VERSION1,
)
_SAME_SIGNS = str.maketrans("’ʼ", "''", "\u00ad\u200c\u200d")
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cs}]")


class Entry(NamedTuple):
    source: str
    forms: tuple[str, ...]  # the allowed renderings, the preferred one first
    banned: tuple[str, ...] = ()  # deprecated ones
    # Declared by the glossary, one for each form ("" if undeclared); empty if there are none.
    parts_of_speech: tuple[str, ...] = ()


def folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", word).translate(_SAME_SIGNS).casefold()


def words_of(term: str) -> list[str]:
    return (
        term.split() if term.isascii() and term.replace(" ", "").isalnum() else WORD.findall(term)
    )


def tidy(term: object) -> str:
    """A term as it was typed, but for stray white space."""
    if not isinstance(term, str):
        raise InputError(f"the term {term!r:.40} is not text; give a str")
    term = term.strip()
    if "  " in term or not term.isprintable():
        term = regex.sub(r"[ \t-\r\x1c-\x1f\x85\u2028\u2029]+", " ", term).strip("\ufeff\u200b ")
        term = regex.sub(
            r"(?<=\p{L}) *\u00a0[ \u00a0]*(?=\p{L})", " ", term
        )  # as pasted from a page
        if _INVISIBLE.search(term):
            raise InputError(f"the term {term!r:.40} has a control character; remove it")
    if not term:
        raise InputError("a term is empty; remove it")
    if len(term) > MAX_TERM_CHARACTERS:
        raise InputError(
            f"the term {term[:30]!r}... has over {MAX_TERM_CHARACTERS} characters; shorten it"
        )
    return unicodedata.normalize("NFC", term)


def distinct(terms: Iterable[object]) -> tuple[str, ...]:
    tidied = tuple(map(tidy, terms))
    return tidied if len(tidied) < 2 else tuple(dict.fromkeys(tidied))
