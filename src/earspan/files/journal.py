"""The results that a job has so far, kept on disk so that it can go on after any stop."""

import json
import os
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from earspan.files.tasks import Result, Task

FORMAT_VERSION = 1
_HEADER = f"earspan journal {FORMAT_VERSION}\n".encode()
_FLAGS = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)


class Record(NamedTuple):
    key: str
    size: int
    stamp: str
    content: Any


class Journal:
    """A line for each task, in order. The old ones are read, and then new ones follow."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = os.fdopen(os.open(path, _FLAGS, 0o600), "r+b")
        self._kept = 0  # bytes that this run has used or written
        self.coming = self._read() if self._file.read(len(_HEADER)) == _HEADER else None

    def _read(self) -> Record | None:
        """A record that a crash has torn ends the journal."""
        check, _, text = self._file.readline().partition(b" ")
        return Record(*json.loads(text)) if text and check == _check(text) else None

    def take(self) -> Any:
        """The content of the `coming` record."""
        assert self.coming
        content, self._kept = self.coming.content, self._file.tell()
        self.coming = self._read()
        return content

    def add(self, task: Task, result: Result) -> None:
        """In place of all that has not been taken."""
        text = json.dumps([task.key, task.size, *result], ensure_ascii=False).encode() + b"\n"
        self._file.seek(self._kept)
        self._file.truncate()
        self._file.write(_HEADER * (not self._kept) + _check(text) + b" " + text)
        self._file.flush()
        self._kept = self._file.tell()

    def __enter__(self) -> Journal:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            self._file.close()
        finally:
            if not failure or not self._path.stat().st_size:
                self._path.unlink()


def _check(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
