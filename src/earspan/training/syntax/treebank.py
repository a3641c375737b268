"""A folder of trees, named by split: `train.ptb`, `test.conllu.gz` and so on."""

import hashlib
import random
import re
from pathlib import Path
from typing import NamedTuple

from earspan.errors import InputError
from earspan.evaluation.lines import read_lines
from earspan.training.syntax.dependencies import read_dependencies
from earspan.training.syntax.trees import Tree, read_trees

_TREE_FILE = re.compile(r".*\.(ptb|mrg|trees?|conll[ux]?)(\.gz)?", re.IGNORECASE)
_MIN_TREES = 20


class Treebank(NamedTuple):
    train: list[Tree]
    test: list[Tree]


def read_tree_file(path: Path) -> list[Tree]:
    trees = read_dependencies(path) if ".conll" in path.name.lower() else read_trees(path)
    if not trees:
        raise InputError(f"{path} is empty; give a file of trees")
    return trees


def digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    for file in tree_files(path):
        digest.update("\n".join(read_lines(file)).encode())
    return digest.hexdigest()


def tree_files(path: Path) -> list[Path]:
    """A file, or the files of trees in a folder and below it."""
    if not path.is_dir():
        return [path]
    if not (files := sorted(one for one in path.rglob("*") if _TREE_FILE.fullmatch(one.name))):
        raise InputError(f"{path} holds no trees; give files such as train.ptb or train.conllu")
    return files


def read_treebank(path: Path) -> Treebank:
    """Without both a train and a test split, a tenth of all the trees is held out."""
    train: list[Tree] = []
    test: list[Tree] = []
    files = tree_files(path)
    for file in files:
        (test if "test" in file.name.lower() else train).extend(read_tree_file(file))
    if (count := len(train) + len(test)) < _MIN_TREES:
        raise InputError(f"{path} has {count} trees; give {_MIN_TREES} or more")
    if train and test and any("train" in file.name.lower() for file in files):
        return Treebank(train, test)
    trees = random.Random(0).sample(train + test, count)
    return Treebank(trees[count // 10 :], trees[: count // 10])
