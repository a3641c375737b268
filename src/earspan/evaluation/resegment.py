"""Cuts a talk's output into the reference's sentences, where that gives the fewest word errors."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise

# mweralign configures the root logger when it is imported, unless that has a handler.
logging.root.addHandler(_placeholder := logging.NullHandler())
from mweralign import align_texts  # noqa: E402

logging.root.removeHandler(_placeholder)


def resegment[Word](
    words: Sequence[Word], texts: Sequence[str], references: Sequence[Sequence[str]]
) -> list[Sequence[Word]]:
    """`texts` spells each of `words`, and each reference is a list of words."""
    if len(references) == 1 or not words:
        return [words, *[()] * (len(references) - 1)]
    numbers: dict[bytes, int] = {}

    def numbered(line: Sequence[str]) -> str:
        # Words such as ### steer the aligner, or crash it. Like it, this ignores ASCII case.
        return " ".join(str(numbers.setdefault(one.encode().lower(), len(numbers))) for one in line)

    with _quiet():
        cut = align_texts("\n".join(map(numbered, references)), numbered(texts)).split("\n")
    sizes = [len(line.split()) for line in cut] + [0] * len(references)
    ends = [*accumulate(sizes[: len(references) - 1], initial=0), len(words)]
    return [words[start:end] for start, end in pairwise(ends)]


@contextmanager
def _quiet() -> Iterator[None]:
    """The aligner's C++ core talks on standard error."""
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)
