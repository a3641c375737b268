"""Reads a model's files, which may be damaged in any way."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from earspan.errors import EarspanError, ModelError, first_line
from earspan.models.description import POLICY_FILE

MAX_SETTINGS_BYTES = 50_000_000  # of a JSON or tokenizer file


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong inside is blamed on this file or folder."""
    try:
        yield
    except EarspanError, MemoryError:
        raise
    except Exception as error:  # a damaged file can fail in any library that reads it
        cause = f"it lacks {error}"[:200] if isinstance(error, KeyError) else first_line(error)
        raise ModelError(f"cannot read {path}: {cause}; replace it with a complete copy") from error


def applying_policy(model: str) -> AbstractContextManager[None]:
    """Only a policy knows the shapes of what it has learned, so a misfit shows on first use."""
    return reading(Path(model, POLICY_FILE))


def read_small(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        if len(content := file.read(MAX_SETTINGS_BYTES + 1)) > MAX_SETTINGS_BYTES:
            raise ValueError(f"it has over {MAX_SETTINGS_BYTES // 10**6} MB")
        return content


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        if not isinstance(content := json.loads(read_small(path)), dict):
            raise ValueError("it holds no JSON object")
        return content
