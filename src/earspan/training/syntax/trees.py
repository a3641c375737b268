"""Constituency trees, and the bracketed form that parsers write them in."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from earspan.errors import InputError
from earspan.evaluation.lines import read_lines

MAX_DEPTH = 200
_ITEM = re.compile(r"\(\s*([^\s()]*)|\)|[^\s()]+")
_ROOTS = ("", "ROOT", "TOP", "VROOT", "S1")
_FUNCTION = re.compile(r"(?<=[^\W\d])[-=#](?!$).*")  # NP-SBJ-1 is an NP, and -LRB- stays
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_QUOTES = {"``": '"', "''": '"'}
_UNPARSED = "SENTENCE_SKIPPED"  # Stanford's parser writes this for a line that it gave up on
_UNTAGGED = "X"


class Tree(NamedTuple):
    """A leaf has a word, and its label is the part of speech."""

    label: str
    children: tuple[Tree, ...] = ()
    word: str = ""

    def leaves(self) -> list[Tree]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self]

    def phrases(self, start: int = 0) -> list[tuple[int, int, str]]:
        """Each one's first word, end and label. A parent comes before its children."""
        if not self.children:
            return []
        inner: list[tuple[int, int, str]] = []
        end = start
        for child in self.children:
            below = child.phrases(end)
            inner, end = inner + below, below[0][1] if below else end + 1
        return [(start, end, self.label), *inner]

    def __str__(self) -> str:
        inside = " ".join(map(str, self.children)) or escaped(self.word)
        return f"({escaped(self.label)} {inside})"


def escaped(text: str) -> str:
    return text.replace("(", "-LRB-").replace(")", "-RRB-")


def read_trees(path: Path) -> list[Tree]:
    """A tree may take one line or several. The root, functions and empty elements are dropped."""
    try:
        return list(parse_trees(read_lines(path)))
    except ValueError as error:
        raise InputError(
            f"{path}, {error}; give trees such as (S (NP Cats) (VP sleep)), "
            "or dependencies in a file named *.conllu"
        ) from None


def parse_trees(lines: list[str]) -> Iterator[Tree]:
    open_nodes: list[tuple[str, list[Tree | str]]] = []
    began = 0
    for number, line in enumerate(lines, 1):
        if not open_nodes and line.startswith(("#", _UNPARSED)):
            continue
        for item in _ITEM.finditer(line):
            if item[1] is not None:
                began = began if open_nodes else number
                open_nodes.append((item[1], []))
                if len(open_nodes) > MAX_DEPTH:
                    raise ValueError(f"line {began:,}: the tree is over {MAX_DEPTH} levels deep")
            elif not open_nodes:
                raise ValueError(f"line {number:,}: {item[0][:40]!r} stands outside any tree")
            elif item[0] != ")":
                open_nodes[-1][1].append(item[0])
            elif tree := _closed(*open_nodes.pop()):
                if open_nodes:
                    open_nodes[-1][1].append(tree)
                else:
                    yield tree
    if open_nodes:
        raise ValueError(f"line {began:,}: the tree that starts here is never closed")


def _closed(label: str, inside: list[Tree | str]) -> Tree | None:
    if not inside or label == "-NONE-":
        return None
    label, (first, *others) = _FUNCTION.sub("", label), inside
    if label in _ROOTS:
        if not others and isinstance(first, Tree):
            return first
        label = "S"
    if not others and isinstance(first, str):
        return _leaf(label, first)
    children = (_leaf(_UNTAGGED, one) if isinstance(one, str) else one for one in inside)
    return Tree(label, tuple(children))


def _leaf(label: str, word: str) -> Tree:
    if "-" in word:
        for escape, bracket in _ESCAPES.items():
            word = word.replace(escape, bracket)
    return Tree(label, word=_QUOTES.get(word, word))
