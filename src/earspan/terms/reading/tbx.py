"""TBX 2 and 3. Elements are known by their local names, whatever the dialect and namespace."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from earspan.errors import InputError, first_line
from earspan.terms.part_of_speech import parse_part_of_speech
from earspan.terms.reading.records import DEPRECATED, MAX_RECORDS, Record, in_language

MAX_HELD_ELEMENTS = 500_000  # in memory: of one entry, and outside of all entries
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_STATUSES = ("administrativestatus", "normativeauthorization", "usagestatus", "status")
_PARTS_OF_SPEECH = ("partofspeech", "part of speech", "pos")
_TRANSLATABLE = ("translatable", "translate", "translation needed", "translationneeded")


class _Term(NamedTuple):
    text: str
    status: str
    part_of_speech: str


class Concept(NamedTuple):
    place: str
    languages: list[tuple[str, list[_Term]]]
    untranslatable: bool
    part_of_speech: str


def read_concepts(path: Path) -> list[Concept]:
    concepts: list[Concept] = []
    held = 0
    try:
        for event, element in ElementTree.iterparse(path, ("start", "end")):
            if event == "start":
                held += 1
            elif _name(element) in ("termentry", "conceptentry"):
                concepts.append(_concept(element, len(concepts) + 1))
                held -= sum(1 for _ in element.iter())
                element.clear()
            if held > MAX_HELD_ELEMENTS or len(concepts) > MAX_RECORDS:
                raise InputError(f"{path} has too many entries or XML elements; split it")
    except DefusedXmlException:
        raise InputError(f"{path} defines XML entities; export it without them") from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(
            f"{path} is not valid XML ({first_line(error)}); export it again"
        ) from None
    if not concepts:
        raise InputError(f"{path} has no termEntry or conceptEntry; export the glossary as TBX")
    return concepts


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()


def _note(element: Element, kinds: tuple[str, ...]) -> str:
    """Dialects give a category as an element's `type`, or as its name."""
    notes = (one for one in element.iter() if one.get("type", _name(one)).lower() in kinds)
    return next(((one.text or "").strip().lower() for one in notes), "")


def _concept(entry: Element, number: int) -> Concept:
    languages = []
    for section in entry:
        if _name(section) in ("langset", "langsec"):
            groups = (one for one in section if _name(one) in ("tig", "ntig", "termsec"))
            terms = [
                _Term(_term(group), _note(group, _STATUSES), _read_part_of_speech(group))
                for group in groups
            ]
            label = section.get(_XML_LANGUAGE) or section.get("lang", "")
            languages.append((label, [term for term in terms if term.text]))
    place = f"entry {number}" + (f" ({entry.get('id', ''):.40})" if entry.get("id") else "")
    untranslatable = _note(entry, _TRANSLATABLE) in ("no", "false")
    return Concept(place, languages, untranslatable, _read_part_of_speech(entry))


def _read_part_of_speech(element: Element) -> str:
    return parse_part_of_speech(_note(element, _PARTS_OF_SPEECH))


def _term(group: Element) -> str:
    texts = ("".join(one.itertext()) for one in group.iter() if _name(one) == "term")
    return next(texts, "").strip()


def records(concepts: list[Concept], source: str, target: str) -> Iterator[Record]:
    """A deprecated source term is still looked for, since a speaker may use it."""
    for concept in concepts:
        sources, targets = (
            [term for terms in in_language(concept.languages, label) for term in terms]
            for label in (source, target)
        )
        targets.sort(key=lambda term: not term.status.startswith("preferred"))
        banned = dict.fromkeys(one.text for one in targets if one.status.startswith(DEPRECATED))
        forms = list(dict.fromkeys(one.text for one in targets if one.text not in banned))
        for term in sources or [_Term("", "", "")] * bool(targets):
            kept = [term.text] * concept.untranslatable
            part = term.part_of_speech or concept.part_of_speech
            yield Record(concept.place, term.text, forms or kept, list(banned), concept.place, part)
