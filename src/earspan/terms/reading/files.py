"""Opens a glossary file of any format."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from earspan.errors import InputError, LanguageError, first_line
from earspan.languages import Language, find_language
from earspan.terms.entry import Entry
from earspan.terms.reading import columns, sheets, tbx
from earspan.terms.reading.records import MAX_FILE_BYTES, Record, merge


def read_glossaries(
    paths: list[Path], source: str, targets: list[str], notices: list[str]
) -> dict[Language, list[Entry]]:
    """Each file must serve one of the `targets`. A target that none serves gets a notice."""
    entries: dict[Language, dict[str, Entry]] = {find_language(one): {} for one in targets}
    lacking: dict[Language, LanguageError] = {}
    for path in paths:
        records, errors = _open(path, source, targets, notices), {}
        for target in targets:
            language, told = find_language(target), list[str]()
            try:
                found = merge(records(target), str(path), told, find_language(source), language)
                if not found:
                    pair = f"{find_language(source).name} to {language.name}"
                    raise LanguageError(f"{path} has no terms for {pair}; check the languages")
                entries[language].update((entry.source, entry) for entry in found)
                notices += (f"for {language.name}, " * (len(entries) > 1) + one for one in told)
            except LanguageError as error:
                errors[language] = error
        if len(errors) == len(entries):
            raise next(iter(errors.values()))
        lacking |= errors
    notices += (
        f"{language.name} has no glossary: {error}"
        for language, error in lacking.items()
        if not entries[language]
    )
    return {language: list(found.values()) for language, found in entries.items()}


def _open(
    path: Path, source: str, targets: list[str], notices: list[str]
) -> Callable[[str], Iterable[Record]]:
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".docx", ".pdf", ".json", ".tmx", ".sdltb"):
        raise InputError(f"{path} is not a format for glossaries; save it as CSV, XLSX or TBX")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over 200 MB; export only the languages that you need")
        if suffix in (".tbx", ".xml"):
            return partial(tbx.records, tbx.read_concepts(path), source)
        target_codes = {find_language(target).code for target in targets}
        if suffix in (".xlsx", ".xlsm"):
            tables = sheets.read_workbook(path)
        else:
            tables = sheets.read_delimited(path, [find_language(source).code, *target_codes])
        return partial(columns.records, str(path), tables, notices, len(target_codes) > 1, source)
    except OSError as error:
        raise InputError(f"{path}: {first_line(error)}; check the glossary's name") from None
