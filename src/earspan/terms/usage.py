"""What counts as the use of a term in a translation."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from os.path import commonprefix

import regex

from earspan.languages import UNSPACED, Language
from earspan.terms.conjugation import parse_verb
from earspan.terms.inflection import has_tables, inflections

_COMPOUNDING = {"af", "da", "de", "et", "fi", "fo", "hu", "is", "lb", "nl", "nn", "no", "sv"}
_MIN_PART = 3  # letters in each part of a compound
_MAX_ENDING = 3  # in a language whose endings are not listed
# These make another word of it: "Aggregation" is no "Aggregat".
_DERIVATION = re.compile(r"(?:ion|ung|isch|ier|isier|ig|ität|ist|ismus|lich)t?(?:e[mnrs]?)?")
# What may follow the particle of a split German verb.
_AFTER_PARTICLE = r"[,.;:!?\"“”»«)]|$| (?:und|oder|sowie|als|wie|[–-]) "
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]*"
_BEFORE = regex.compile(_LETTERS, regex.VERSION1 | regex.REVERSE)
_AFTER = regex.compile(_LETTERS, regex.VERSION1)
_SENTENCE_START = regex.compile(r"(?:^|[.!?:…\"“„«‘(\[–—] ?)[^\p{L}\p{N}]*", regex.REVERSE)


def capitalised(term: str) -> str:
    """For the start of a sentence. "iPhone" and "mRNA" stay as they are."""
    return term[0].upper() + term[1:] if term.split(" ")[0].split("-")[0].islower() else term


class Usage:
    """The term as typed, with a capital, an ending or in a compound."""

    def __init__(self, term: str, language: Language, plural: bool) -> None:
        self.term, self._language = term, language
        self._compounds = language.code in _COMPOUNDING and len(term) >= _MIN_PART
        words = term.split(" ")
        parts = []
        for at, word in enumerate(words):
            last = at == len(words) - 1
            forms = [word]
            if word[-1].isalpha():
                noun_follows = any(later[0].isupper() for later in words[at + 1 :])
                forms = inflections(word, language, plural=plural, before_noun=noun_follows)
            parts.append(_either(forms))
            if not last and not has_tables(language):
                parts[-1] += rf"[^\W\d]{{0,{_MAX_ENDING}}}"
        self._pattern = re.compile(" ".join(parts))
        self._conjugated = _compile_conjugated_forms(term, language)
        self._other_case = term[0].swapcase()[:1]

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        first = self.term[0]
        blind = text.replace(self._other_case, first)  # only to find where it may start
        at = blind.find(first)
        while at >= 0:
            match = self._pattern.match(first + text[at + 1 :])
            if match and self._stands(text, at, at + match.end()):
                yield at, at + match.end()
                at += match.end() - 1
            at = blind.find(first, at + 1)
        if self._conjugated:
            yield from (match.span() for match in self._conjugated.finditer(text))

    def _stands(self, text: str, start: int, end: int) -> bool:
        term = self.term
        before, after = _joined(term, text, start, end)
        if term[-1].isdigit() and regex.match(r"[.,:]?\d", text[end:]):
            return False
        if term[0].isdigit() and regex.search(r"\d[.,:]$", text[:start]):
            return False
        if before:
            if self._conjugated:  # a prefix makes another verb: "verkaufen" is not "kaufen"
                return False
            joins = self._compounds and len(before) >= _MIN_PART and before[-1].isalpha()
            if not joins or (text[start] != term[0] and not term[1].islower()):
                return False
        elif text[start] != term[0] and not self._may_take_capital(text, start, end):
            return False
        if not after:
            return True
        part = after == "in" or (len(after) >= _MIN_PART and not _DERIVATION.fullmatch(after))
        if self._compounds and part and after.isalpha() and after.islower():
            return True
        return not has_tables(self._language) and len(after) <= _MAX_ENDING < len(term)

    def _may_take_capital(self, text: str, start: int, end: int) -> bool:
        if capitalised(self.term) == self.term:
            return False
        makes_nouns = self._language.code == "de" and not text.startswith("-", end)
        return makes_nouns or bool(_SENTENCE_START.match(text, 0, start))


def _compile_conjugated_forms(term: str, language: Language) -> re.Pattern[str] | None:
    """For "abschalten": "abgeschaltet", or "schaltet" with "ab" at the end of its clause."""
    verb = parse_verb(term, language)
    if not verb:
        return None
    pattern = _join_alternatives(verb.forms.values())
    if verb.complement:  # as in "ne met pas à jour"
        pattern += rf"(?:[ -]\w+){{0,2}}?{re.escape(verb.complement)}"
    if verb.particle:
        finite = _join_alternatives(verb.main_clause_forms.values())
        particle = rf"(?:[^,.;:!?]|[,.:](?=\d))* {re.escape(verb.particle)}(?:{_AFTER_PARTICLE})"
        pattern += rf"|{finite}(?={particle})"
    return re.compile(rf"\b(?:{pattern})\b")


def _join_alternatives(forms: Iterable[str]) -> str:
    """Each form may have a capital at the start of a sentence: "Buchen Sie", but not "das Buch"."""
    longest_first = sorted(set(forms), key=lambda form: (-len(form), form))
    lower = "|".join(map(re.escape, longest_first))
    upper = "|".join(re.escape(capitalised(form)) for form in longest_first)
    return rf"(?:{lower}|(?<![\w,] )(?:{upper}))"


def _joined(term: str, text: str, start: int, end: int) -> tuple[str, str]:
    """The letters that make one word with the term at `text[start:end]`, before it and after it."""
    before = _run(_BEFORE, text, 0, start) if _run(_AFTER, term, 0, 1) else ""
    after = _run(_AFTER, text, end, len(text)) if _run(_AFTER, term[-1], 0, 1) else ""
    return before, after


def _run(pattern: regex.Pattern[str], text: str, start: int, end: int) -> str:
    match = pattern.match(text, start, end)
    return match[0] if match else ""


def _either(forms: list[str]) -> str:
    stem = commonprefix(forms)  # noqa: RUF071 - these are words, not paths
    endings = sorted((form[len(stem) :] for form in forms), key=len, reverse=True)
    # An ending counts only at the end of its word; in a compound, the bare term does.
    choices = (re.escape(one) + (r"\b" if stem + one != forms[0] else "") for one in endings)
    return f"{re.escape(stem)}(?:{'|'.join(choices)})"


@lru_cache(maxsize=4096)
def usage(term: str, language: Language, *, plural: bool = False) -> Usage:
    return Usage(term, language, plural)


def find_phrase(phrase: str, text: str, language: Language) -> tuple[int, int] | None:
    """Stricter than `Usage`: the phrase stands letter for letter at the start of a word. It may
    open a sentence with a capital, and take an ending."""
    for spelt in dict.fromkeys([phrase, capitalised(phrase)]):
        start = text.find(spelt)
        while start >= 0:
            end = start + len(spelt)
            before, after = _joined(phrase, text, start, end)
            whole = not before and (not after or _is_ending(phrase.split(" ")[-1], after, language))
            if whole and (spelt == phrase or _SENTENCE_START.match(text, 0, start)):
                return start, end
            start = text.find(spelt, start + 1)
    return None


def _is_ending(word: str, ending: str, language: Language) -> bool:
    if len(word) <= _MIN_PART or any(map(str.isdigit, word[-1] + ending)):
        return False
    if language.code == "en":  # nearly any noun is also a verb: "hounded" has no "hound"
        return ending in ("s", "es")
    if not has_tables(language):
        return len(ending) <= _MAX_ENDING
    return word + ending in inflections(word, language, plural=False, before_noun=False)
