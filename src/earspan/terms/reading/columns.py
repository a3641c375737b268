"""Finds the source and target columns of a sheet, and reads its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile

from earspan.errors import InputError, LanguageError
from earspan.languages import Language, find_language, match_language
from earspan.terms.entry import MAX_FORMS
from earspan.terms.part_of_speech import parse_part_of_speech
from earspan.terms.reading import headers
from earspan.terms.reading.records import DEPRECATED, Record, in_language
from earspan.terms.reading.sheets import Row, Sheet

_TITLE_ROWS = 20  # that may stand above the header
_UNTRANSLATED = ("dnt", "do not translate", "don't translate", "leave untranslated", "=")
_PLACEHOLDERS = {"", "-", "–", "?", "n/a", "tbd", "#n/a", "#ref!", "#value!", "#name?"}
_GRAMMAR_NOTE = re.compile(
    r"(?:, (?:der|die|das|l[ea]|[mfn]\.?)| [({](?:[mfn]|pl)\.?[)}])(?= *(?:[|;/]|$))"
)
_PART_OF_SPEECH_NOTE = re.compile(r" \((?:[nv]\.|adj\.?|[Nn]oun|[Vv]erb|[Aa]djective)\)$")
_NO = ("n", "no", "false", "0", "nein", "non")
_YES = ("x", "y", "yes", "true", "1", "ja", "oui")


@dataclass(frozen=True)
class _Layout:
    rows: list[Row]
    source: int
    target: int
    roles: list[str]  # of each column
    header: tuple[str, ...]

    def column(self, role: str) -> int | None:
        return self.roles.index(role) if role in self.roles else None


def records(
    name: str, sheets: list[Sheet], notices: list[str], several: bool, source: str, target: str
) -> Iterator[Record]:
    """All the sheets that have a header for the pair, or else the first, as two plain columns."""
    sheets = [sheet for sheet in sheets if sheet.rows]
    if not sheets:
        raise InputError(f"{name} is empty; give each row a term and its translation")
    layouts: list[tuple[Sheet, _Layout]] = []
    lacking: list[LanguageError] = []
    for sheet in sheets:
        try:
            if layout := _with_header(f"{name}, {_place(sheet)}", sheet, source, target, notices):
                layouts.append((sheet, layout))
        except LanguageError as error:
            lacking.append(error)
    if not layouts and lacking:
        raise lacking[0]
    layouts = layouts or [(sheets[0], _without_header(f"{name}, {_place(sheets[0])}", sheets[0]))]
    for sheet in sheets:
        if not several and not any(sheet is used for used, _ in layouts):
            notices.append(f"{name}: sheet {sheet.name!r} has no header for the pair; left out")
    for sheet, layout in layouts:
        named = (
            headers.TARGET_LANGUAGE in layout.roles or layout.roles[layout.target] != headers.TARGET
        )
        if several and not named:
            raise InputError(
                f"{name} does not say which language it is in; head its columns with their "
                f"languages, such as {source} and {target}"
            )
        yield from _read(name, _place(sheet), layout, find_language(source), find_language(target))


def _place(sheet: Sheet) -> str:
    return f"sheet {sheet.name!r}, row" if sheet.name else "row"


def _with_header(
    where: str, sheet: Sheet, source: str, target: str, notices: list[str]
) -> _Layout | None:
    pair = find_language(source), find_language(target)
    for at, (number, cells) in enumerate(sheet.rows[:_TITLE_ROWS]):
        roles = [headers.heading(cell, pair) for cell in cells]
        languages = set(filter(None, map(match_language, roles)))
        generic = {headers.SOURCE, headers.TARGET} & set(roles)
        # "de, notes" is a header that lacks a column; "German, deutsch" is an entry.
        partial = sum(map(bool, cells)) > 1 and any(one.code in cells for one in pair)
        partial = partial or {headers.SOURCE, headers.NOTE} <= set(roles)
        if len(languages) + len(generic) < 2 and not (partial and at == 0):
            continue
        # Among plain pairs, "it, es" is an entry. A header there comes before any of them.
        above = [row for _, row in sheet.rows[:at] if sum(map(bool, row)) > 1]
        if above and not languages >= set(pair) and len(generic) < 2:
            continue
        below = sheet.rows[at + 1][1] if at + 1 < len(sheet.rows) else cells
        if len(cells) == 4 and not any(roles[:2]) and all(map(match_language, below[2:] or ("",))):
            return None  # each row names its own languages
        found = []
        for label, role in ((source, headers.SOURCE), (target, headers.TARGET)):
            language = find_language(label)
            options = in_language([(one, column) for column, one in enumerate(roles)], label)
            options = options or [column for column, one in enumerate(roles) if one == role]
            if not options:
                listed = ", ".join(filter(None, cells))[:200]
                raise LanguageError(
                    f"{where} {number}, has no column for {language.name}, only {listed}; "
                    f"head one with {language.code}"
                )
            if len(options) > 1:
                both = " and ".join(repr(cells[column]) for column in options[:2])
                raise InputError(
                    f"{where} {number}: both {both} could hold the {language.name} terms; rename "
                    "one, or give their regions in the header and ask for one"
                )
            found.append(options[0])
        if entries := [row for row in above if all(any(row[one : one + 1]) for one in found)]:
            notices.append(
                f"{where} {number}, is the header, so {entries[0][found[0]]!r} above it is left out"
            )
        return _Layout(sheet.rows[at + 1 :], found[0], found[1], roles, cells)
    return None


def _without_header(where: str, sheet: Sheet) -> _Layout:
    rows = list(dropwhile(lambda row: sum(map(bool, row[1])) < 2, sheet.rows))
    if not rows:
        raise InputError(
            f"{where} {sheet.rows[0][0]}, has one column; put each term's translation beside it, "
            "after a comma, semicolon or tab"
        )
    used = sorted({at for _, cells in rows for at, cell in enumerate(cells) if cell})
    roles = [""] * (used[-1] + 1)
    roles[used[0]], roles[used[1]] = headers.SOURCE, headers.TARGET
    extra = {cell for _, cells in rows for cell in cells[used[1] + 1 :] if cell}
    if len(used) == 4 and len(extra) < 100 and all(map(match_language, extra)):  # as DeepL's
        roles[used[2]], roles[used[3]] = headers.SOURCE_LANGUAGE, headers.TARGET_LANGUAGE
    elif extra and not sheet.is_omegat:
        number = next(number for number, cells in rows if any(cells[used[1] + 1 :]))
        raise InputError(
            f"{where} {number}, has more than two columns, and no header says which hold the "
            "terms; add a first row with their languages, such as en and de"
        )
    return _Layout(rows, used[0], used[1], roles, ())


def _read(
    name: str, place: str, layout: _Layout, source: Language, target: Language
) -> Iterator[Record]:
    status, forbidden, keep = map(layout.column, (headers.STATUS, headers.FORBIDDEN, headers.KEEP))
    spoken, written = map(layout.column, (headers.SOURCE_LANGUAGE, headers.TARGET_LANGUAGE))
    width = len(layout.roles)
    note_roles = ("", headers.STATUS, headers.NOTE, headers.PART_OF_SPEECH)
    notes = [at for at, role in enumerate(layout.roles) if role in note_roles]
    part_columns = [at for at, role in enumerate(layout.roles) if role == headers.PART_OF_SPEECH]
    for number, cells in layout.rows:
        if any(cells[width:]):
            raise InputError(
                f"{name}, {place} {number}, has more cells than the header; "
                "put a term that has a comma in quotation marks"
            )
        cells += ("",) * (width - len(cells))
        if cells[:width] == layout.header:  # repeated, as on each printed page
            continue
        left, right = cells[layout.source], cells[layout.target]
        if spoken is not None or written is not None:
            pair = [
                match_language(cells[at]) if at is not None and cells[at] else language
                for at, language in ((spoken, source), (written, target))
            ]
            if pair == [target, source]:
                left, right = right, left
            elif pair != [source, target]:
                continue
        kept = right.lower().strip("[]()<>") in _UNTRANSLATED
        kept = kept or (keep is not None and cells[keep].lower() in _YES)
        # That column says yes to ban the row's translation, or else lists others to avoid.
        avoid = "" if forbidden is None or cells[forbidden].lower() in _NO else cells[forbidden]
        banned = status is not None and cells[status].lower().startswith(DEPRECATED)
        banned = banned or avoid.lower() in _YES
        sense = "\t".join(map(cells.__getitem__, notes))
        if len(terms := _split(left, "|") if "|" in left else (left,)) > MAX_FORMS:
            raise InputError(f"{name}, {place} {number}, lists over {MAX_FORMS} terms; split it")
        declared = (parse_part_of_speech(cells[column]) for column in part_columns)
        row_part = next(filter(None, declared), "")
        for term in terms:
            term, part = term.removesuffix("(s)"), row_part
            if note := _PART_OF_SPEECH_NOTE.search(term):
                term, part = term[: note.start()], parse_part_of_speech(note[0])
            forms = (term,) if kept else _forms(right, term)
            allowed, refused = ((), forms) if banned else (forms, _forms(avoid, term))
            yield Record(f"{place} {number}", term, allowed, refused, sense, part)


def _split(cell: str, separator: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, cell.split(separator))))


def _forms(cell: str, source: str) -> tuple[str, ...]:
    """A sign lists several forms, unless the source term has it too."""
    if cell.lower() in _PLACEHOLDERS and cell != source:
        return ()
    if "," in cell or "(" in cell or "{" in cell:
        cell = _GRAMMAR_NOTE.sub("", cell)
    for separator in ("|", ";", " / "):
        if separator in cell and separator.strip() not in source:
            return _split(cell, separator)
    if ", " in cell and " " not in source:  # "sich verbreiten, sich ausbreiten", but no clause
        parts = _split(cell, ", ")
        if len({part.count(" ") for part in parts}) == 1 and not cell.startswith(source + ","):
            return parts
    return (cell,)
