"""A tree for each target line: from the user's files, or from a parser that is trained once."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

import torch

from earspan.models.store import cache_folder
from earspan.saving import write_whole
from earspan.training.corpus import log
from earspan.training.syntax.parser import Parser, bracket_f1, train_parser, words_to_parse
from earspan.training.syntax.treebank import read_tree_file, read_treebank, tree_files
from earspan.training.syntax.trees import Tree

_LEAST_KNOWN = 0.45
_PARSER_VERSION = 1  # raise it when the parser changes


def letters_of(text: str) -> str:
    """What a line and its tree have in common, however the parser cut and quoted it."""
    return "".join(filter(str.isalnum, text)).lower()


class Parses:
    def __init__(self, trees: Iterable[Tree]) -> None:
        self._exact: dict[str, Tree] = {}
        self._by_letters: dict[str, Tree] = {}
        for tree in trees:
            text = "".join(leaf.word for leaf in tree.leaves())
            self._exact[text] = self._by_letters[letters_of(text)] = tree

    @classmethod
    def read(cls, path: Path) -> Parses:
        return cls(tree for file in tree_files(path) for tree in read_tree_file(file))

    def of(self, line: str) -> Tree | None:
        return self._exact.get("".join(line.split())) or self._by_letters.get(letters_of(line))


def parse_lines(parser: Parser, lines: Sequence[str]) -> list[Tree]:
    sentences = [words_to_parse(line) or ["."] for line in lines]
    words = [word for words in sentences[:1000] for word in words if word.isalpha()]
    if words and (known := fmean(map(parser.knows, words))) < _LEAST_KNOWN:
        log.warning(
            f"the treebank has only {known:.0%} of the targets' words, so their trees will be "
            "poor; check that it is in the target language"
        )
    return parser.parse(sentences)


def parser_for(treebank: Path) -> tuple[Parser, float]:
    """With its F1 on the treebank's test trees."""
    train, test = read_treebank(treebank)
    digest = hashlib.sha256("".join(map(str, train + test)).encode()).hexdigest()[:16]
    file = cache_folder().parent / f"parsers-v{_PARSER_VERSION}" / f"{digest}.pt"
    with torch.random.fork_rng(devices=[]):  # a run must not depend on whether it finds one cached
        if not file.exists():
            log.info(f"training a parser on {len(train):,} trees, once; it takes a few minutes")
            torch.manual_seed(0)
            parser, content = train_parser(train), io.BytesIO()
            torch.save((parser.names, parser.state_dict(), bracket_f1(parser, test)), content)
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, content.getbuffer())
        names, weights, f1 = torch.load(file, weights_only=True)
        parser = Parser(*names)
    parser.load_state_dict(weights)
    log.info(f"the parser has an F1 of {f1:.1f} on {len(test):,} held-out trees")
    return parser, f1
