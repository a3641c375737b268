"""Glossaries as the server stores them and as clients send them."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

from earspan.errors import EarspanError, InputError
from earspan.languages import Language, find_language
from earspan.server import limits
from earspan.server.schemas import LoadedTerms, Term
from earspan.terms.entry import Entry, distinct, tidy
from earspan.terms.glossary import Glossary
from earspan.terms.reading.files import read_glossaries

STORED = TypeAdapter(list[Term])


def glossary_of(
    terms: Iterable[Term], source: Language, targets: list[Language]
) -> Glossary | None:
    entries: dict[Language, dict[str, Entry]] = {one: {} for one in targets if one != source}
    for term in terms:
        entry = Entry(tidy(term.source), distinct(term.forms), distinct(term.banned))
        if not entry.forms and not entry.banned:
            raise InputError(f"{entry.source!r} has no rendering; give one, or the term itself")
        own = entries.get(find_language(term.language), {})
        if own.setdefault(entry.source, entry) != entry:
            raise InputError(f"the term {entry.source!r} is given twice; keep one")
    lists = {language: found.values() for language, found in entries.items()}
    return Glossary.of_entries(source, lists) if any(entries.values()) else None


def checked(terms: list[Term], source: Language) -> list[Term]:
    for term in terms:
        term.source, term.language = tidy(term.source), find_language(term.language).code
        if term.language == source.code:
            raise InputError(f"the terms are read in {source.name}; render them in other languages")
    return terms


def merged(old: list[Term], new: list[Term], removed: Iterable[str] = ()) -> list[Term]:
    gone = set(removed)
    kept = (term for term in old if term.source not in gone)
    terms = {(term.source, term.language): term for term in [*kept, *new]}
    if len(terms) > limits.TERMS:
        raise InputError(f"that makes over {limits.TERMS:,} terms; keep those that the talk needs")
    return list(terms.values())


def terms_in_file(
    name: str, content: bytes, source: Language, targets: list[Language]
) -> LoadedTerms:
    """Only the ending of the client's `name` is used."""
    ending, notices = PureWindowsPath(name).suffix, list[str]()
    codes = [one.code for one in targets if one != source]
    if not codes:
        raise InputError(f"a glossary is from {source.name} into another language; add one first")
    with TemporaryDirectory() as folder:
        path = Path(folder, "glossary" + ending * (ending[1:].isalnum() and ending.isascii()))
        path.write_bytes(content)
        try:
            found = read_glossaries([path], source.code, codes, notices)
        except EarspanError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    terms = [
        Term.model_construct(
            source=one.source,
            language=language.code,
            forms=list(one.forms),
            banned=list(one.banned),
        )
        for language, entries in found.items()
        for one in entries
    ]
    return LoadedTerms(
        terms=merged([], terms), notices=[one.replace(str(path), name) for one in notices]
    )
