"""Derives phrases from a dependency treebank in CoNLL-U: a word and all that depends on it."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from earspan.errors import InputError
from earspan.evaluation.lines import read_lines
from earspan.training.syntax.trees import MAX_DEPTH, Tree

_PHRASES = {
    **dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM", "DET"), "NP"),
    **dict.fromkeys(("VERB", "AUX"), "VP"),
    **{"ADJ": "ADJP", "ADV": "ADVP", "ADP": "PP"},
}
_SUBJECTS = {"nsubj", "csubj"}
_OPENERS = {"case": "PP", "mark": "SBAR", "cc": "CONJP"}  # they stand outside their head's phrase


class _Word(NamedTuple):
    form: str  # empty for the later parts of a contraction
    tag: str
    head: int
    relation: str


def read_dependencies(path: Path) -> list[Tree]:
    trees = []
    numbered = enumerate(read_lines(path), 1)
    for _, block in groupby(numbered, key=lambda line: bool(line[1])):
        rows = [(number, line.split("\t")) for number, line in block if line[:1] not in "#"]
        try:
            if rows:
                trees.append(_tree(_words([fields for _, fields in rows])))
        except ValueError, IndexError:
            raise InputError(
                f"{path}: the sentence at line {rows[0][0]:,} is no CoNLL-U tree of up to "
                f"{MAX_DEPTH} levels; give ten columns between tabs, and one root"
            ) from None
    return trees


def _words(rows: list[list[str]]) -> list[_Word]:
    """A contraction stays one word, as it is in running text."""
    words = []
    written: dict[int, str] = {}
    for number, form, _, tag, own_tag, _, head, relation, *_ in rows:
        tag = own_tag if tag == "_" else tag
        if "-" in number:
            first, last = map(int, number.split("-"))
            written |= dict.fromkeys(range(first, min(last, len(rows)) + 1), "") | {first: form}
        elif "." not in number:
            form = "".join(written.get(int(number), form).split())
            words.append(_Word(form, tag, int(head) - 1, relation.partition(":")[0]))
    return words


def _tree(words: list[_Word]) -> Tree:
    below: dict[int, list[int]] = {}
    for at, word in enumerate(words):
        below.setdefault(word.head, []).append(at)

    def parts(at: int, depth: int) -> list[tuple[int, int, Tree | None]]:
        """Start, end and tree. Those that a crossing arc keeps from their head rise a level."""
        if depth > MAX_DEPTH // 2:
            raise ValueError
        word = words[at]
        own = at, at + 1, Tree(word.tag, word=word.form) if word.form else None
        found = sorted(
            [own, *(part for one in below.get(at, ()) for part in parts(one, depth + 1))]
        )
        first = last = found.index(own)
        while first and found[first - 1][1] == found[first][0]:
            first -= 1
        while last + 1 < len(found) and found[last][1] == found[last + 1][0]:
            last += 1
        start, end = found[first][0], found[last][1]
        children = [tree for *_, tree in found[first : last + 1] if tree]
        opener = words[start].relation if words[start].head == at else ""
        relations = {words[one].relation for one in below.get(at, ())}
        label = "S" if relations & _SUBJECTS else _PHRASES.get(word.tag, "XP")
        if opener in _OPENERS and len(children) > 1:
            children, label = [children[0], _joined(label, children[1:])], _OPENERS[opener]
        joined = _joined(label, children) if children else None
        return [*found[:first], (start, end, joined), *found[last + 1 :]]

    (root,) = below.get(-1, [])
    ((start, end, tree),) = parts(root, 0)
    if not tree or end - start < len(words):
        raise ValueError
    return tree


def _joined(label: str, children: list[Tree]) -> Tree:
    return Tree(label, tuple(children)) if len(children) > 1 else children[0]
