"""Reads a text of any size, from a file or as it arrives in a pipe."""

import io
import os
import queue
import re
import stat
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from earspan.errors import InputError
from earspan.languages import Language
from earspan.text.paragraphs import split_lines
from earspan.text.required import check_phrases
from earspan.text_encoding import decode_stream

MAX_LINE_CHARACTERS = 10_000_000
_LINES_AHEAD = 16
POLL_SECONDS = 0.2  # with a pipe, before what it has given so far is translated


def read_lines(file: io.BufferedIOBase, name: str, language_codes: Sequence[str]) -> Iterator[str]:
    """Decode `file`, and yield its lines with their terminators."""
    partial_line = ""
    for chunk in decode_stream(file, name, language_codes):
        if "\n" in chunk or "\r" in chunk or partial_line.endswith("\r"):
            lines = split_lines(partial_line + chunk)
            # A final CR may be the first half of a CRLF.
            partial_line = "" if lines[-1].endswith("\n") else lines.pop()
        else:
            lines = []
            partial_line += chunk
        if max(map(len, [partial_line, *lines])) > MAX_LINE_CHARACTERS:
            raise InputError(f"{name} has a line of over 10 million characters; split it")
        yield from lines
    if partial_line:
        yield partial_line


def get_display_name(path: Path) -> str:
    return "the input" if str(path) == "-" else str(path)


def open_lines(path: Path, language: Language) -> tuple[Generator[str | None], int]:
    """The lines, with None wherever a pipe keeps us waiting, and their size in bytes if known."""
    piped = str(path) == "-"
    # Were standard input closed, a socket could get its number, and Ray aborts on that.
    file = open(0 if piped else path, "rb", closefd=not piped)  # noqa: SIM115
    found = os.fstat(file.fileno())

    def lines() -> Generator[str]:
        with file:
            yield from read_lines(file, get_display_name(path), [language.code])

    return (lines(), found.st_size) if stat.S_ISREG(found.st_mode) else (_arriving(lines()), 0)


def _arriving(lines: Iterator[str]) -> Generator[str | None]:
    arrived: queue.Queue[str | Exception] = queue.Queue(_LINES_AHEAD)

    def read() -> None:
        try:
            for line in lines:
                arrived.put(line)
            arrived.put("")
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    waited = 0.0  # summed, so that a steady trickle counts too
    while True:
        began = time.monotonic()
        try:
            item = arrived.get(timeout=max(POLL_SECONDS - waited, 0))
            waited += time.monotonic() - began
        except queue.Empty:
            item, waited = None, 0.0
        if isinstance(item, Exception):
            raise item
        if item == "":
            return
        yield item


def read_phrases(path: Path, lines: list[str], target: Language) -> list[list[str]]:
    """Line n of the file lists the phrases for `lines[n]`, between tabs or bars."""
    with path.open("rb") as file:
        rows = list(read_lines(file, str(path), [target.code]))
    lists = [[part.strip() for part in re.split(r"[\t|]", row) if part.strip()] for row in rows]
    with_text = max((number for number, line in enumerate(lines, 1) if line.strip()), default=0)
    if len(lists) < with_text or any(lists[len(lines) :]):
        raise InputError(
            f"{path} has {len(lists):,} lines and the text has {len(lines):,}; give one for each, "
            "empty where nothing is required"
        )
    lists = (lists + [[]] * len(lines))[: len(lines)]
    for number, (line, phrases) in enumerate(zip(lines, lists, strict=True), 1):
        try:
            if check_phrases(phrases) and not line.strip():
                raise InputError("that line of the text is empty; align the two files")
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return lists
