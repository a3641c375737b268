"""A user's policy, from a Python file."""

import hashlib
import runpy
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from earspan.decoding.policy import Policy, Progress, Search, search_of
from earspan.decoding.words import Word
from earspan.errors import InputError, first_line


@dataclass(frozen=True)
class FromFile:
    """Reports the policy's own faults in a line, with their place."""

    policy: Policy
    file: Path

    @property
    def search(self) -> Search:
        return search_of(self.policy)

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        try:
            return self.policy.safe_words(guess, progress)
        except Exception as error:
            raise _failure(self.file, error) from error


def load_class(file: Path, name: str) -> Callable[..., Policy]:
    if not file.is_file():
        raise InputError(f"there is no file {file}; give a policy as FILE.py:Class")
    try:
        found = runpy.run_path(str(file)).get(name)
    except Exception as error:
        raise _failure(file, error) from error
    if not isinstance(found, type) or not issubclass(found, Policy):
        raise InputError(f"{file} has no class {name} with a method safe_words(guess, progress)")
    return found


def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:10]


def _failure(file: Path, error: Exception) -> InputError:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
    place = f"{file}{lines[-1] if lines else ''}"
    return InputError(
        f"the policy in {place} failed with {type(error).__name__}: {first_line(error)}"
    )
