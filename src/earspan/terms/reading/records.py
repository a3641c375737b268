"""What a file says about one term, and how its rows become entries."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from earspan.errors import InputError
from earspan.languages import Language, find_language, match_language
from earspan.terms.entry import MAX_FORMS, Entry, distinct, tidy
from earspan.terms.part_of_speech import ANY, NOUN, VERB, get_parts_of_speech

MAX_FILE_BYTES, MAX_RECORDS = 200_000_000, 2_000_000
DEPRECATED = (
    "deprecated", "superseded", "notrecommended", "not recommended", "obsolete", "forbidden",
    "do not use", "rejected", "banned", "prohibited", "blocked", "not approved", "unapproved",
    "verboten", "abgelehnt", "veraltet", "interdit", "rejeté",
)  # fmt: skip
_MAX_NOTICES = 10
_Origin = tuple[str, str]


class Record(NamedTuple):
    place: str  # such as "row 7"
    source: str
    forms: Sequence[str]
    banned: Sequence[str]
    sense: str  # whatever else the file says; rows that differ in it may be homonyms
    part_of_speech: str = ""


def in_language[Item](labelled: list[tuple[str, Item]], wanted: str) -> list[Item]:
    """The items labelled as `wanted` is (de-CH), or else with its bare language, or a variety."""
    language = find_language(wanted)
    found = [(_plain(label), item) for label, item in labelled if match_language(label) == language]
    for best in (_plain(wanted), language.code.lower()):
        if exact := [item for label, item in found if label == best]:
            return exact
    return [item for _, item in found]


def _plain(label: str) -> str:
    return label.strip().lower().replace("_", "-")


def merge(
    records: Iterable[Record], name: str, notices: list[str], source: Language, target: Language
) -> list[Entry]:
    merged: dict[str, Entry] = {}
    # Where each term first stands, and its sense. Plain tuples cost the garbage collector nothing.
    origins: dict[str, _Origin] = {}
    spellings: dict[str, str] = {}
    found: list[str] = []
    empty: list[str] = []
    for count, record in enumerate(records):
        if count >= MAX_RECORDS:
            raise InputError(f"{name} has over {MAX_RECORDS:,} entries; split it")
        if not record.source or not (record.forms or record.banned):
            empty.append(record.place)
            continue
        try:
            entry = Entry(tidy(record.source), distinct(record.forms), distinct(record.banned))
        except InputError as error:
            raise InputError(f"{name}, {record.place}: {error}") from None
        if record.part_of_speech:
            entry = entry._replace(parts_of_speech=(record.part_of_speech,) * len(entry.forms))
        term, origin = entry.source, (record.place, record.sense)
        known = term if term in merged else spellings.setdefault(term.lower(), term)
        if earlier := merged.get(known):
            if source.code != "en" or not _are_noun_and_verb(earlier, entry, target):
                found += filter(None, [_conflict(earlier, origins[known], entry, origin, name)])
            entry = _joined(earlier, entry) if known == term else entry
        if max(len(entry.forms), len(entry.banned)) > MAX_FORMS:
            raise InputError(
                f"{name}, {record.place}: {term!r} has over {MAX_FORMS} renderings; keep fewer"
            )
        merged[term] = entry
        origins.setdefault(term, origin)
    if empty:
        lack = f"{empty[0]} lacks" if len(empty) == 1 else f"{len(empty):,} entries lack"
        first_one = f" (the first is {empty[0]})" * (len(empty) > 1)
        notices.append(f"{name}: {lack} a term or its translation{first_one}; left out")
    notices += found[:_MAX_NOTICES]
    if more := len(found[_MAX_NOTICES:]):
        notices.append(f"{name}: {more:,} more terms are listed with different translations")
    return list(merged.values())


def _are_noun_and_verb(first: Entry, second: Entry, target: Language) -> bool:
    """Such entries do not conflict, because each use in the source selects one."""
    parts = [set(get_parts_of_speech(entry, target)) for entry in (first, second)]
    return parts in ([{NOUN}, {VERB}], [{VERB}, {NOUN}])


def _conflict(earlier: Entry, first: _Origin, entry: Entry, origin: _Origin, name: str) -> str:
    (first_place, first_sense), (place, sense) = first, origin
    old, new = ({form.casefold() for form in one.forms} for one in (earlier, entry))
    if not old or not new or new <= old:
        return ""
    said = (
        f"{name}, {place}: {entry.source!r} is {entry.forms[0]!r} here, "
        f"but {earlier.forms[0]!r} in {first_place}"
    )
    if earlier.source != entry.source:
        return f"{said}; the capitals in the text decide between them"
    if sense == first_sense:
        both = f"{earlier.forms[0]} | {entry.forms[0]}"
        raise InputError(f"{said}; keep one, or allow both in one cell: {both}")
    return f"{said}; both are allowed"


def _joined(first: Entry, second: Entry) -> Entry:
    """What one sense of a word allows, another cannot ban."""
    forms = dict.fromkeys(first.forms + second.forms)
    banned = (term for term in dict.fromkeys(first.banned + second.banned) if term not in forms)
    declared = dict(zip(first.forms, first.parts_of_speech, strict=False))
    for form, part in zip(second.forms, second.parts_of_speech, strict=False):
        # A form that is both a noun and a verb fits every use.
        declared[form] = part if declared.get(form) in (None, "", part) else ANY
    parts = tuple(declared.get(form, "") for form in forms) if declared else ()
    return Entry(first.source, tuple(forms), tuple(banned), parts)
