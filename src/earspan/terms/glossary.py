"""`Glossary`: which target term each source term must become."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import cast

from earspan.errors import GlossaryWarning, InputError, LanguageError
from earspan.languages import Language, find_language
from earspan.terms.entry import Entry, distinct, tidy
from earspan.terms.matching import Index, Matcher

type Terms = Mapping[str, str | Iterable[str] | None]


class Glossary:
    """Maps each source term to its rendering, a list of allowed ones, or None to leave it
    untranslated. It never changes, so threads and streams can share one."""

    def __init__(self, terms: Terms) -> None:
        if not isinstance(terms, Mapping):
            raise InputError(
                f"a glossary is made from a dict, not a {type(terms).__name__}; "
                "for a file, use Glossary.load(path, source, target)"
            )
        self.notices: list[str] = []  # about the file: rows that were left out or merged
        self.source: Language | None = None
        entries: dict[str, Entry] = {}
        for entry in (_entry(*item) for item in terms.items()):
            if entries.setdefault(entry.source, entry) != entry:
                raise InputError(f"the term {entry.source!r} is given twice; keep one")
        self._indexes: dict[Language | None, Index] = {None: Index(entries.values())}

    @classmethod
    def load(
        cls, path: str | Path | Iterable[str | Path], source: str, target: str | Iterable[str]
    ) -> Glossary:
        """Reads a CSV, TSV, XLSX or TBX file, for one target language or several.

        Where several files have the same term, the last one decides.
        """
        from earspan.terms.reading.files import read_glossaries

        notices, spoken = list[str](), find_language(source)
        labels = target.split(",") if isinstance(target, str) else map(str, target)
        labels = [one.strip() for one in labels if one.strip()]
        # Into its own language alone, a glossary's terms still help recognition.
        labels = [one for one in labels if find_language(one) != spoken] or labels
        paths = [Path(one) for one in ([path] if isinstance(path, str | PathLike) else path)]
        if not labels or not paths:
            raise LanguageError("a glossary needs a file and a target language; give both")
        entries = read_glossaries(paths, source, labels, notices)
        glossary = cls.of_entries(spoken, entries)
        glossary.notices = notices
        for notice in notices:
            warnings.warn(notice, GlossaryWarning, stacklevel=2)
        return glossary

    @classmethod
    def of_entries(cls, source: Language, entries: Mapping[Language, Iterable[Entry]]) -> Glossary:
        glossary = cls({})
        glossary.source = source
        glossary._indexes = {language: Index(found) for language, found in entries.items()}
        return glossary

    def __len__(self) -> int:
        return sum(len(index.entries) for index in self._indexes.values())

    def __iter__(self) -> Iterator[Entry]:
        return (entry for index in self._indexes.values() for entry in index.entries)

    @property
    def entries(self) -> dict[Language | None, list[Entry]]:
        """By target language; those under None hold for any."""
        return {language: index.entries for language, index in self._indexes.items()}

    def matcher(self, source: Language, target: Language) -> Matcher:
        index = self._indexes.get(target) or self._indexes.get(None)
        if not index or self.source not in (None, source):
            assert self.source
            names = ", ".join(language.name for language in self._indexes if language)
            raise LanguageError(
                f"the glossary was loaded for {self.source.name} to {names}; "
                f"load it for {source.name} to {target.name}"
            )
        return Matcher(index, source, target)

    def _serves(self, targets: list[Language]) -> list[Language | None]:
        if None not in self._indexes:
            if targets and not self._indexes.keys() & set(targets):
                self.matcher(self.source or targets[0], targets[0])  # which names both
            return list(self._indexes)
        if all(entry.forms == (entry.source,) for entry in self):
            return [None]
        if len(targets) != 1:
            raise InputError(
                "the glossary does not say which of the stream's languages it is in; "
                'give one for each, as in {"de": Glossary(...)}, or use Glossary.load'
            )
        return list(targets)


type ByLanguage = Glossary | Terms | Mapping[str, Glossary] | None


def by_language(glossary: ByLanguage, targets: list[Language]) -> dict[Language | None, Glossary]:
    """For a stream with several `targets`. A glossary under None holds for all languages."""
    values = list(glossary.values()) if isinstance(glossary, Mapping) else []
    if values and all(isinstance(one, Glossary | Mapping) for one in values):
        given = cast("Mapping[str, Glossary]", glossary)
        return {
            find_language(code): cast("Glossary", as_glossary(one)) for code, one in given.items()
        }
    chosen = as_glossary(cast("Glossary | Terms | None", glossary))
    return {} if chosen is None else dict.fromkeys(chosen._serves(targets), chosen)


def _entry(source: object, target: object) -> Entry:
    term = tidy(source)
    if target is None:
        return Entry(term, (term,))
    if isinstance(target, Glossary):
        raise InputError(
            f"only an Interpreter takes a glossary for each language; give that of {term}"
        )
    several = isinstance(target, Iterable) and not isinstance(target, str | bytes | Mapping)
    try:
        forms = distinct(target if several and isinstance(target, Iterable) else [target])
    except InputError as error:
        raise InputError(f"in the entry for {term!r}, {error}") from None
    if not forms:
        raise InputError(f"{term!r} has no rendering; give one, or None to leave it untranslated")
    return Entry(term, forms)


def as_glossary(glossary: Glossary | Terms | None) -> Glossary | None:
    return glossary if glossary is None or isinstance(glossary, Glossary) else Glossary(glossary)
