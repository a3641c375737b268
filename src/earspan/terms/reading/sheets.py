"""CSV, TSV and XLSX files as rows of text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from earspan.errors import InputError, first_line
from earspan.terms.reading.records import MAX_FILE_BYTES, MAX_RECORDS
from earspan.text_encoding import decode_text

MAX_UNPACKED_BYTES, MAX_PACKING = 1_000_000_000, 100
MAX_COLUMNS, MAX_CELLS = 500, 50_000_000
_SEPARATORS = "\t;,|"  # in a tie, the first: a comma is the likeliest to be part of a term
_SAMPLE_ROWS = 200


Row = tuple[int, tuple[str, ...]]  # its number and cells


class Sheet(NamedTuple):
    name: str  # empty for the only one
    rows: list[Row]  # those with text
    is_omegat: bool = False  # with no header, its columns are term, translation and comment


class _Tally:
    """Of all of a file's sheets. A few bytes of XLSX can stand for millions of rows or cells."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.rows = self._cells = self._characters = 0

    def kept(self, rows: Iterable[Sequence[object]]) -> list[Row]:
        found = []
        for number, row in enumerate(rows, 1):
            cells = tuple("" if cell is None else str(cell).strip() for cell in row[:MAX_COLUMNS])
            self.rows += 1
            self._cells += len(row)
            self._characters += (characters := sum(map(len, cells)))
            if self.rows > MAX_RECORDS + 100:  # with titles and headers
                raise InputError(f"{self._path} has over {MAX_RECORDS:,} rows; split it")
            if self._cells > MAX_CELLS or self._characters > MAX_FILE_BYTES:
                raise InputError(
                    f"{self._path} has too many cells or too much text; "
                    "keep only the columns that you need"
                )
            if characters:
                found.append((number, cells))
        return found


def read_delimited(path: Path, language_codes: Sequence[str]) -> list[Sheet]:
    text = decode_text(path.read_bytes(), str(path), language_codes)
    text = text.replace("\r\n", "\n").replace("\r", "\n")

    def rows_split(separator: str) -> int:
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(text), delimiter=separator)
            return sum(len(row) > 1 for row in islice(rows, _SAMPLE_ROWS))
        return 0

    separator = max(_SEPARATORS, key=rows_split)
    # In a TSV file as programs write it, a quotation mark is part of the term.
    for literal in (False, True)[: 1 + (separator == "\t")]:
        reader = csv.reader(
            io.StringIO(text),
            delimiter=separator,
            quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=True,
        )
        tally = _Tally(path)
        try:
            rows = tally.kept(reader)
            if separator == "\t" and _is_omegat(path, rows):
                return [Sheet("", [row for row in rows if not _is_comment(row)], is_omegat=True)]
            return [Sheet("", rows)]
        except csv.Error as error:
            huge = f"a cell of over {csv.field_size_limit():,} characters, or " * (
                "field limit" in str(error)
            )
    raise InputError(
        f"{path}, row {tally.rows + 1}, has {huge}a stray quotation mark; "
        'put its whole cell in quotation marks, and write those inside it twice ("")'
    )


def _is_comment(row: Row) -> bool:
    _, cells = row
    return cells[0].startswith("#") and not any(cells[1:])


def _is_omegat(path: Path, rows: list[Row]) -> bool:
    """In a .txt or .tsv file, a third column with no empty cell may be another language."""
    suffix = path.suffix.lower()
    if suffix in (".tab", ".utf8") or (rows and _is_comment(rows[0])):
        return True
    return suffix in (".txt", ".tsv") and not all(any(cells[2:]) for _, cells in rows)


def read_workbook(path: Path) -> list[Sheet]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            most = min(MAX_UNPACKED_BYTES, MAX_PACKING * path.stat().st_size)
            if sum(part.file_size for part in archive.infolist()) > most:
                raise InputError(
                    f"{path} unpacks to over 1 GB, or {MAX_PACKING} times its size; "
                    "save the glossary's sheet as CSV"
                )
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
            with closing(book):
                visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
                sheets, tally = [], _Tally(path)
                for sheet in visible:
                    sheet.reset_dimensions()  # some programs state them wrongly
                    name = sheet.title if len(visible) > 1 else ""
                    sheets.append(Sheet(name, tally.kept(sheet.iter_rows(values_only=True))))
                return sheets
    except InputError, FileNotFoundError, PermissionError:
        raise
    except Exception as error:  # openpyxl raises whatever a damaged file leads to
        raise InputError(
            f"{path} cannot be read ({first_line(error)}); save it as XLSX, with no password"
        ) from None
