"""Reads the files of evaluation and training, and names the line where one goes wrong."""

import gzip
import json
import math
import mimetypes
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from earspan.errors import InputError, first_line

MAX_FILE_BYTES = 500_000_000


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def read_lines(path: Path, limit_bytes: int = MAX_FILE_BYTES) -> list[str]:
    if not path.is_file():
        raise InputError(f"there is no file {path}; check the name")
    too_large = InputError(f"{path} holds over {limit_bytes // 10**6:,} MB; give a part of it")
    if path.stat().st_size > limit_bytes:
        raise too_large
    try:
        with (gzip.open if is_gzipped(path) else open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(limit_bytes + 1)
        if len(text) > limit_bytes:
            raise too_large
        if "\0" in text:
            raise UnicodeError
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise InputError(f"{path} is not a whole gzip file; copy it again") from None
    except UnicodeError:
        recording = (mimetypes.guess_type(path)[0] or "").startswith(("audio", "video"))
        fix = "list a recording in a manifest" if recording else "save it as UTF-8"
        raise InputError(f"{path} is not UTF-8 text; {fix}") from None
    # Not splitlines(), which also breaks at Unicode separators inside a sentence.
    return [line.strip() for line in text.rstrip().split("\n")]


def pair_lines(
    file: Path, lines: list[str], other_file: Path, others: list[str]
) -> list[tuple[str, str]]:
    if len(lines) != len(others):  # as where only one of them is double-spaced
        lines, others = (list(filter(None, side)) for side in (lines, others))
    if len(lines) != len(others):
        raise InputError(
            f"{file} has {len(lines)} lines of text and {other_file} has {len(others)}; "
            "line n of one must translate line n of the other"
        )
    return list(zip(lines, others, strict=True))


def read_objects[Entry](path: Path, parse: Callable[[dict[str, Any]], Entry]) -> list[Entry]:
    """`parse` takes each line's JSON object, and may raise whatever a wrong one leads to."""
    entries = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            if line:
                if not isinstance(fields := json.loads(line), dict):
                    raise TypeError("it is not an object")
                entries.append(parse(fields))
        except KeyError as error:
            raise InputError(f"{path}, line {number}, has no {error}; add it") from None
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        except json.JSONDecodeError, RecursionError:
            raise InputError(
                f"{path}, line {number}, is not JSON; give one object a line"
            ) from None
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path}, line {number}, has a field of the wrong kind ({first_line(error)}); "
                "docs/evaluation.md has the format"
            ) from None
    if not entries:
        raise InputError(f"{path} is empty; give a file with one JSON object a line")
    return entries


def finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{value} is not a time")
    return number


def string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r:.40} stands where text belongs")
    return value.strip()
