"""Detects and reports a full disk."""

from pathlib import Path
from tempfile import TemporaryFile

from earspan.errors import first_line
from earspan.server.limits import Refusal

_MIN_FREE_BYTES = 256 * 1024  # more than the transaction of one turn needs


class DiskError(Refusal):
    def __init__(self, directory: Path, cause: Exception) -> None:
        super().__init__(
            507,
            f"cannot write to the disk that holds {directory} ({first_line(cause)}); "
            "free some space on it",
        )


def check_free_space(directory: Path) -> None:
    """Raise DiskError unless a file can be written. Unlike `statvfs`, a write also detects quotas
    and a read-only file system."""
    try:
        with TemporaryFile(dir=directory) as file:
            file.write(bytes(_MIN_FREE_BYTES))
    except OSError as error:
        raise DiskError(directory, error) from error
