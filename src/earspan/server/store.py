"""What a server keeps: rooms, their transcripts, and glossaries. Never audio."""

import logging
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from earspan.errors import InputError, first_line
from earspan.server.disk import DiskError

log = logging.getLogger("earspan")
FORMAT_VERSION = 1
_DISK_ERROR_NAMES = ("SQLITE_FULL", "SQLITE_IOERR")  # a quota gives the second
Shelf = Literal["rooms", "glossaries"]
_SCHEMA = f"""
BEGIN;
CREATE TABLE rooms (id TEXT PRIMARY KEY, about TEXT NOT NULL, terms TEXT NOT NULL);
CREATE TABLE glossaries (id TEXT PRIMARY KEY, about TEXT NOT NULL, terms TEXT NOT NULL);
CREATE TABLE events (
    room TEXT NOT NULL REFERENCES rooms ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    language TEXT NOT NULL,
    transcript INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (room, seq)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Row(NamedTuple):
    seq: int
    language: str
    transcript: bool
    json: str


class Choice(NamedTuple):
    """What a listener wants: one language or all, and the speaker's own words besides."""

    language: str | None
    original: bool

    def takes(self, language: str, transcript: bool) -> bool:
        return self.language in (None, language) or (self.original and transcript)


class Store:
    """Any thread may call it. What a call has written survives the process."""

    def __init__(self, path: Path) -> None:
        self.directory = path.parent
        self._lock = threading.Lock()
        try:
            self._db = sqlite3.connect(path, check_same_thread=False)
            ((version,),) = self._run("PRAGMA user_version")
            if version > FORMAT_VERSION:
                raise InputError(f"{path} is from a newer Earspan; upgrade, or give another --data")
            for setting in (
                "journal_mode=WAL",
                "synchronous=NORMAL",
                "foreign_keys=1",
                "secure_delete=1",
            ):
                self._run(f"PRAGMA {setting}")
            if not version:
                self._db.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise InputError(
                f"cannot open {path}: {first_line(error)}; give another --data"
            ) from error

    @contextmanager
    def _open_transaction(self) -> Iterator[None]:
        """If the disk refuses a write, roll back and raise DiskError."""
        try:
            with self._lock, self._db:
                yield
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith(_DISK_ERROR_NAMES):
                raise
            raise DiskError(self.directory, error) from error

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._open_transaction():
            return self._db.execute(statement, values).fetchall()

    def listing(self, shelf: Shelf) -> list[str]:
        return [about for (about,) in self._run(f"SELECT about FROM {shelf} ORDER BY rowid")]

    def add(self, shelf: Shelf, name: str, about: str, terms: str) -> None:
        self._run(f"INSERT INTO {shelf} VALUES (?, ?, ?)", name, about, terms)

    def change_room(self, name: str, about: str, terms: str | None) -> None:
        self._run(
            "UPDATE rooms SET about = ?, terms = coalesce(?, terms) WHERE id = ?",
            about,
            terms,
            name,
        )

    def terms(self, shelf: Shelf, name: str) -> str:
        found = self._run(f"SELECT terms FROM {shelf} WHERE id = ?", name)
        return str(found[0][0]) if found else "[]"

    def delete(self, shelf: Shelf, name: str) -> None:
        """If it raises, nothing has been deleted."""
        # The first checkpoint grows the database, so a full disk fails before the deletion.
        # The second removes the deleted text from the write-ahead log.
        self._run("PRAGMA wal_checkpoint(TRUNCATE)")
        self._run(f"DELETE FROM {shelf} WHERE id = ?", name)
        try:
            self._run("PRAGMA wal_checkpoint(TRUNCATE)")
        except DiskError as error:
            log.error(f"deleted text is not yet overwritten: {error}")

    def append(self, room: str, rows: Sequence[Row]) -> None:
        with self._open_transaction():
            self._db.executemany(
                "INSERT INTO events VALUES (?, ?, ?, ?, ?)", [(room, *row) for row in rows]
            )

    def events(self, room: str, choice: Choice, after: int, until: int) -> list[Row]:
        found = self._run(
            "SELECT seq, language, transcript, json FROM events "
            "WHERE room = ? AND seq > ? AND seq <= ? ORDER BY seq",
            room, after, until,
        )  # fmt: skip
        return [Row(*one) for one in found if choice.takes(*one[1:3])]

    def last_seq(self, room: str) -> int:
        return int(self._run("SELECT max(seq) FROM events WHERE room = ?", room)[0][0] or 0)

    def last_events(self, room: str, after: int = 0) -> list[Row]:
        """Each language's last commit and last event, in order. It reads all that come `after`."""
        found = self._run(
            "SELECT max(seq), language, transcript, json FROM events WHERE room = ? AND seq > ? "
            "GROUP BY language, json_extract(json, '$.type') ORDER BY 1",
            room, after,
        )  # fmt: skip
        return [Row(*one) for one in found]

    def close(self) -> None:
        with self._lock:
            self._db.close()
