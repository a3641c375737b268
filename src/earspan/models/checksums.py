"""Checksums of a converted model's files. The kernels trust those files, so corruption would crash
the process or produce wrong text."""

import hashlib
import json
from pathlib import Path

import xxhash

CHECKSUM_FILE = "checksums.json"


def write_checksums(directory: Path) -> None:
    checksums = {file.name: _compute_checksum(file) for file in sorted(directory.iterdir())}
    (directory / CHECKSUM_FILE).write_text(json.dumps(checksums), encoding="utf-8")


def verify_checksums(directory: Path) -> bool:
    """Return False if the checksum file or a file that it lists is missing or has changed."""
    try:
        expected = json.loads((directory / CHECKSUM_FILE).read_bytes())
        actual = {name: _compute_checksum(directory / name) for name in expected}
    except OSError, ValueError, TypeError:
        return False
    return bool(actual) and actual == expected


def _compute_checksum(file: Path) -> str:
    with file.open("rb") as stream:
        # XXH3 runs at memory speed, so every load can afford to check every byte.
        return hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()
