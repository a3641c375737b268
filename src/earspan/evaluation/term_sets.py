"""Test sets with terms: each line's own, or those that a glossary finds."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from earspan.errors import InputError
from earspan.evaluation.instances import Wanted
from earspan.evaluation.lines import read_lines, read_objects, string
from earspan.evaluation.sets import Corpus, Item, Segment, sample, sample_name, source_pieces
from earspan.languages import find_language
from earspan.terms.entry import tidy
from earspan.terms.glossary import Glossary
from earspan.terms.matching import longest


def is_term_set(file: Path) -> bool:
    with suppress(ValueError, RecursionError, TypeError):
        first = json.loads(next(filter(None, read_lines(file)), ""))
        return "audio" not in first and ("terms" in first or "source" in first)
    return False


def load_terms(file: str | Path, source: str, target: str, *, every: int = 1) -> Corpus:
    """A JSON object a line: `source`, `reference` and `terms`. A term has a `target` and, unless
    it is only a required phrase, a `source`."""
    file, spoken = Path(file), find_language(source)

    def item(entry: dict[str, Any]) -> Item:
        line, reference = string(entry["source"]), string(entry["reference"])
        if not line or not reference:
            raise InputError("its source or reference is empty; remove the line")
        pairs = [(string(one.get("source", "")), tidy(one["target"])) for one in entry["terms"]]
        forms: dict[str, dict[str, None]] = {}
        for term, form in pairs:
            forms.setdefault(term, {})[form] = None
        wanted = [Wanted(tuple(forms[term]) if term else (form,)) for term, form in pairs]
        pieces = source_pieces(line, spoken)
        glossary = Glossary({term: list(own) for term, own in forms.items() if term})
        return Item([Segment(line, reference, 0, len(pieces), wanted)], pieces, glossary=glossary)

    items = sample(read_objects(file, item), every, file)
    return Corpus(sample_name(file.stem, every), spoken, find_language(target), items)


def with_glossary(corpus: Corpus, glossary: Glossary) -> Corpus:
    """The terms are those that `glossary` finds in each source or transcript."""
    matcher = glossary.matcher(corpus.source, corpus.target)

    def marked(segment: Segment) -> Segment:
        found = longest(matcher.find(segment.source).matches)
        terms = [Wanted(one.entry.forms, one.inflected) for one in found if one.entry.forms]
        return replace(segment, terms=terms)

    items = [
        replace(item, segments=list(map(marked, item.segments)), glossary=glossary)
        for item in corpus.items
    ]
    return replace(corpus, items=items)
