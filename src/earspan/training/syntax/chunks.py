"""Cuts a tree into chunks: its largest subtrees of at most k tokens (Akoury et al. 2019)."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from earspan.training.syntax.trees import Tree

CONTINUED = "CONT"  # the rest of a word that has over k tokens
UNLABELLED = "X"
_AFTER_SIGNS = 10**9


class Chunk(NamedTuple):
    label: str
    size: int

    def __str__(self) -> str:
        return f"{self.label}{':' * self.label[-1].isdigit()}{self.size}"


class Sized(NamedTuple):
    """A tree with tokens counted. One word has no children, and its highest label."""

    label: str
    size: int
    children: tuple[Sized, ...] = ()

    def chunks(self, k: int) -> Iterator[Chunk]:
        if self.size > k and self.children:
            for child in self.children:
                yield from child.chunks(k)
        else:
            for start in range(0, self.size, k):
                yield Chunk(CONTINUED if start else self.label, min(k, self.size - start))

    def labels(self) -> set[str]:
        return {self.label}.union(*(child.labels() for child in self.children))


def sized(tree: Tree, pieces: Sequence[str]) -> Sized:
    """`pieces` spell the tree's sentence. Each belongs to the word in which it starts."""
    starts = _starts(leaf.word for leaf in tree.leaves())
    counts = Counter(bisect_right(starts, start) - 1 for start in _starts(pieces))
    sizes = (counts[word] for word in range(len(starts)))

    def counted(node: Tree) -> Sized:
        if not node.children:
            return Sized(node.label, next(sizes))
        children = tuple(one for one in map(counted, node.children) if one.size)
        if len(children) == 1:
            return children[0]._replace(label=node.label)
        return Sized(node.label, sum(one.size for one in children), children)

    return counted(tree)


def _starts(texts: Iterable[str]) -> list[tuple[int, int]]:
    """The letters before each text, and the signs since the last letter. Parsers rewrite signs,
    and counted so, that shifts nothing beyond the next word."""

    def after(place: tuple[int, int], text: str) -> tuple[int, int]:
        letters, signs = place
        for character in text:
            letters, signs = (letters + 1, 0) if character.isalnum() else (letters, signs + 1)
        return letters, signs

    texts = [unicodedata.normalize("NFKC", text).strip() for text in texts]
    places = accumulate(texts, after, initial=(0, 0))
    following = [text or later for text, later in zip(texts, [*texts[1:], ""], strict=True)]
    return [
        (letters, _AFTER_SIGNS if text[:1].isalnum() else signs)
        for text, (letters, signs) in zip(following, places, strict=False)
    ]


def agreement(ours: Sequence[Chunk], theirs: Sequence[Chunk]) -> tuple[float, bool]:
    """F1 and exact match, with each chunk written out as its label once a token."""
    one, other = ([label for label, size in side for _ in range(size)] for side in (ours, theirs))
    shared = (Counter(one) & Counter(other)).total()
    return 2 * shared / max(len(one) + len(other), 1), one == other
