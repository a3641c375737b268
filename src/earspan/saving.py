"""Writes files so that a crash leaves the old content or the new, never a part."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

from earspan.errors import InputError


def check_folder_of(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"the folder {path.parent} does not exist; create it, or give another")


def is_stream(path: Path) -> bool:
    """A device or a pipe, which cannot be replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def replacing(path: Path, folder: Path | None = None) -> Iterator[TextIO]:
    """A file that takes the place of `path` only once it is complete.

    Until then it lies beside it, or in the `folder` that `claimed` gave.
    """
    if is_stream(path):
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
        return
    check_folder_of(path)
    path = path.resolve()
    partial = folder / "output" if folder else path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def claimed(path: Path) -> Iterator[Path]:
    """A private folder beside `path`, for one process at a time. It stays unless it is empty."""
    from filelock import FileLock, Timeout

    check_folder_of(path)
    folder = path.resolve().with_name(f".{path.resolve().name}.earspan")
    lock = FileLock(folder / "lock", timeout=0)
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        _check_private(folder)
        lock.acquire()
    except Timeout, FileNotFoundError:  # the folder goes when the other run ends
        raise InputError(f"another run is writing {path}; let it end, or stop it") from None
    try:
        yield folder
    finally:
        # Were it unlinked after its release, two later runs could each lock a file of that name.
        with suppress(OSError):
            (folder / "lock").unlink()
        lock.release()
        with suppress(OSError):
            folder.rmdir()


def _check_private(folder: Path) -> None:
    """In a shared place, someone else could have made it, to read the work or to forge it."""
    found = folder.lstat()
    # A drive without owners, such as a memory stick, gives all its files to one user.
    if sys.platform != "win32" and stat.S_ISDIR(found.st_mode) and found.st_uid != os.geteuid():
        with TemporaryFile(dir=folder.parent) as own:
            foreign = os.fstat(own.fileno()).st_uid != found.st_uid
    else:
        foreign = not stat.S_ISDIR(found.st_mode)
    if foreign:
        raise InputError(f"{folder} is not a folder of yours; delete it, or give another output")


def write_whole(path: Path, content: bytes | memoryview) -> None:
    with replacing(path) as file:
        file.buffer.write(content)
