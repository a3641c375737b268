"""Word vectors: the model's own, or fastText's."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, islice
from pathlib import Path

import numpy as np

from earspan.errors import InputError, first_line
from earspan.models.protocol import Floats, Model
from earspan.terms.placement import unit

MAX_WORDS = 500_000  # fastText lists the commonest first
_MAX_LINE_BYTES = 100_000


def model_vectors(model: Model, words: Sequence[str]) -> Floats:
    """The direction of the sum of each word's token embeddings."""
    tokens = [model.tokenizer.encode_target(word) or [0] for word in words]
    firsts = list(accumulate(map(len, tokens[:-1]), initial=0))
    return unit(np.add.reduceat(model.embed(list(chain(*tokens))), firsts))


class WordVectors:
    """A fastText `.vec` file. Only the words' places are kept; vectors are read when needed."""

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path)
        self._places: dict[bytes, int] = {}
        self._read = lru_cache(maxsize=8192)(self._read_vector)
        try:
            with self._path.open("rb") as file:
                first = file.readline(_MAX_LINE_BYTES).split()
                has_header = len(first) == 2
                self._width = int(first[1]) if has_header else len(first) - 1
                at = file.tell() if has_header else file.seek(0)
                for line in islice(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), MAX_WORDS):
                    self._places.setdefault(line[: line.find(b" ")], at)
                    at += len(line)
            self._read(next(iter(self._places.values())))
        except OSError as error:
            raise InputError(f"{path}: {first_line(error)}; check the name") from None
        except ValueError, StopIteration:
            raise self._not_vectors() from None

    def __contains__(self, word: str) -> bool:
        return word.encode() in self._places

    def __call__(self, words: Sequence[str]) -> Floats:
        """Unit vectors, and zeros for words that the file lacks."""
        places = (
            self._places.get(word.encode(), self._places.get(word.lower().encode()))
            for word in words
        )
        none = np.zeros(self._width, np.float32)
        return np.array([none if at is None else self._read(at) for at in places])

    def _read_vector(self, at: int) -> Floats:
        with self._path.open("rb") as file:
            file.seek(at)
            numbers = file.readline(_MAX_LINE_BYTES).split(b" ", 1)[-1].split()
        try:
            vector = np.array(list(map(float, numbers)), np.float32)
        except ValueError:
            raise self._not_vectors() from None
        if not 0 < len(vector) == self._width or not np.isfinite(vector).all():
            raise self._not_vectors()
        return unit(vector)

    def _not_vectors(self) -> InputError:
        return InputError(
            f"{self._path} is not in fastText's text format; give an unpacked .vec file"
        )
