"""Tells whether an existing translation still belongs to the content of its input file.

A record in the cache holds digests of both files. Without one, modification times decide, and the
translation is never replaced.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from enum import Enum, auto
from pathlib import Path

from earspan.errors import InputError
from earspan.models.description import cache_root
from earspan.saving import write_whole

_MTIME_TOLERANCE_SECONDS = 0.1  # a checkout or a copy writes files in any order


class Freshness(Enum):
    CURRENT = auto()
    REPLACEABLE = auto()  # stale, and exactly as Earspan wrote it
    STALE = auto()  # stale, and it may hold someone's edits


@dataclass(frozen=True)
class _Record:
    input_path: str
    input_digest: str  # empty if the translation is incomplete
    output_digest: str  # as Earspan wrote it
    stale_mtime_ns: int = 0  # of the output, when it was reported as stale


class InputVersion:
    """The content of an input file now. An edit during its translation makes another version."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._digest = _compute_digest(path) if path.is_file() else ""

    def check_output(self, output: Path) -> Freshness:
        """A stale translation that is edited after it was reported counts as current again."""
        if not self._digest or not output.is_file():
            return Freshness.CURRENT
        record = _load_record(output)
        if not record:
            age_seconds = self._path.stat().st_mtime - output.stat().st_mtime
            return Freshness.STALE if age_seconds > _MTIME_TOLERANCE_SECONDS else Freshness.CURRENT
        if record.input_digest == self._digest:
            return Freshness.CURRENT
        is_same_input = record.input_path == str(self._path.resolve())
        if is_same_input and record.output_digest == _compute_digest(output):
            return Freshness.REPLACEABLE
        mtime_ns = output.stat().st_mtime_ns
        if record.stale_mtime_ns not in (0, mtime_ns):
            _save_record(output, replace(record, input_digest=self._digest, stale_mtime_ns=0))
            return Freshness.CURRENT
        _save_record(output, replace(record, stale_mtime_ns=mtime_ns))
        return Freshness.STALE

    def record_output(self, output: Path, *, is_complete: bool = True) -> None:
        if self._digest and output.is_file():
            input_digest = self._digest if is_complete else ""
            record = _Record(str(self._path.resolve()), input_digest, _compute_digest(output))
            _save_record(output, record)


def _compute_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _get_record_path(output: Path) -> Path:
    name = hashlib.sha256(bytes(output.resolve())).hexdigest()[:32]
    return cache_root() / "outputs" / f"{name}.json"


def _load_record(output: Path) -> _Record | None:
    try:
        return _Record(**json.loads(_get_record_path(output).read_bytes()))
    except OSError, ValueError, TypeError:
        return None


def _save_record(output: Path, record: _Record) -> None:
    path = _get_record_path(output)
    with suppress(OSError, InputError):  # the cache may be read-only
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, json.dumps(asdict(record)).encode())
