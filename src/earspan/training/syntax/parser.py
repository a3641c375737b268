"""A small chart parser (Gaddy et al. 2018): a BiLSTM labels every span, and CKY finds the tree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import regex
import torch
from torch import Tensor, nn
from torch.nn import functional

from earspan.languages import UNSPACED
from earspan.training.optimiser import Optimiser
from earspan.training.syntax.trees import Tree

# Treebanks split English contractions before the n of n't.
_WORD = regex.compile(
    rf"[{UNSPACED}]|\p{{L}}+?(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b"
    rf"|\d+(?:[.,]\d+)+|[^\W{UNSPACED}]+|\S"
)
_WIDTH, _SPAN_WIDTH = 160, 128
_BATCH_WORDS = 300
_MAX_TRAINED_WORDS = 50  # a sentence's cost grows with its square
_EPOCHS, _MAX_STEPS = 25, 4000
_CHAIN = " "  # between the labels of one span, the highest first


def words_to_parse(text: str) -> list[str]:
    return _WORD.findall(text)


def _features(word: str) -> list[str]:
    """The word itself comes first."""
    lower = word.lower()
    shape = regex.sub(r"\d+", "0", regex.sub(r"\p{Ll}+", "a", regex.sub(r"\p{Lu}+", "A", word)))
    ends = (f"{size}{lower[-size:]}" for size in range(1, 5))
    return [f"={lower}", f"#{shape}", f"^{lower[:3]}", *ends]


def _spans(tree: Tree) -> dict[tuple[int, int], str]:
    chains: dict[tuple[int, int], list[str]] = {}
    for start, end, label in tree.phrases():
        chains.setdefault((start, end), []).append(label)
    return {span: _CHAIN.join(chain) for span, chain in chains.items()}


def _by_length(lengths: Sequence[int], order: Sequence[int], words: int) -> Iterator[list[int]]:
    """Batches of equally long sentences, which need no padding."""
    for length, group in groupby(sorted(order, key=lengths.__getitem__), lengths.__getitem__):
        rows, size = list(group), max(words // length, 1)
        yield from (rows[at : at + size] for at in range(0, len(rows), size))


class Parser(nn.Module):
    def __init__(self, features: list[str], labels: list[str], tags: list[str]) -> None:
        """The first feature stands for unknown ones, and the first label for no phrase."""
        super().__init__()
        self.names = features, labels, tags
        self._ids = {feature: at for at, feature in enumerate(features)}
        self._words: dict[str, list[int]] = {}
        self.features = nn.Embedding(len(features), _SPAN_WIDTH, padding_idx=0)
        self.features.weight.data *= 0.1
        self.context = nn.LSTM(
            _SPAN_WIDTH, _WIDTH, 2, batch_first=True, dropout=0.25, bidirectional=True
        )
        self.edges = nn.Linear(2 * _WIDTH, 2 * _SPAN_WIDTH)
        self.labels = nn.Sequential(
            nn.LayerNorm(_SPAN_WIDTH), nn.ReLU(), nn.Linear(_SPAN_WIDTH, len(labels))
        )
        self.tags = nn.Linear(2 * _WIDTH, len(tags))

    def knows(self, word: str) -> bool:
        return _features(word)[0] in self._ids

    def forward(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Scores of labels [rows, spans, labels], in `triu_indices` order, and of tags."""
        for word in {word for words in sentences for word in words} | {""}:
            if word not in self._words:
                self._words[word] = [self._ids.get(one, 0) for one in _features(word)]
        ids = torch.tensor([[self._words[one] for one in ("", *row, "")] for row in sentences])
        if self.training:
            ids[..., 0] *= torch.rand(ids.shape[:2]) > 0.2
        vectors = functional.dropout(self.features(ids).sum(2), 0.25, self.training)
        states = functional.dropout(self.context(vectors)[0], 0.2, self.training)
        posts = torch.cat([states[:, :-1, :_WIDTH], states[:, 1:, _WIDTH:]], 2)
        left, right = self.edges(posts).chunk(2, 2)
        starts, ends = torch.triu_indices(posts.shape[1], posts.shape[1], 1)
        spans = right.index_select(1, ends) - left.index_select(1, starts)
        return self.labels(spans), self.tags(states[:, 1:-1])

    @torch.no_grad()
    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        self.eval()
        trees: dict[int, Tree] = {}
        for rows in _by_length(list(map(len, sentences)), range(len(sentences)), 2000):
            batch = [sentences[row] for row in rows]
            trees.update(zip(rows, self._best_trees(batch), strict=True))
        return [trees[row] for row in range(len(sentences))]

    def _best_trees(self, batch: Sequence[Sequence[str]]) -> Iterator[Tree]:
        """Those with the most brackets that are expected to be right, less those that are not."""
        scores, tag_scores = self(batch)
        count, (_, labels, tags) = len(batch[0]), self.names
        chances, best = scores.softmax(2)[..., 1:].max(2)
        gains = np.zeros((len(batch), count + 1, count + 1), np.float32)
        chosen = np.zeros(gains.shape, np.int64)
        starts, ends = np.triu_indices(count + 1, 1)
        gains[:, starts, ends] = (chances - 0.3).clamp(min=0).numpy()
        chosen[:, starts, ends] = (best + 1).numpy() * (gains[:, starts, ends] > 0)
        if count > 1:
            chosen[:, 0, count] = best[:, count - 1].numpy() + 1
        splits = _best_splits(gains)

        def built(row: int, start: int, end: int) -> list[Tree]:
            if end - start == 1:
                parts = [Tree(tags[tagged[row][start]], word=batch[row][start])]
            else:
                middle = splits[row, start, end]
                parts = built(row, start, middle) + built(row, middle, end)
            for label in reversed(labels[chosen[row, start, end]].split()):
                parts = [Tree(label, tuple(parts))]
            return parts

        tagged = tag_scores.argmax(2).tolist()
        return (built(row, 0, count)[0] for row in range(len(batch)))


def _best_splits(gains: np.ndarray) -> np.ndarray:
    """CKY over [rows, start, end]. Of equal splits it takes the middle, so trees stay shallow."""
    totals, splits, posts = gains.copy(), np.zeros(gains.shape, np.int64), gains.shape[1]
    for length in range(2, posts):
        starts = np.arange(posts - length)[:, None]
        steps = np.array(sorted(range(1, length), key=lambda step: abs(2 * step - length)))
        sums = totals[:, starts, starts + steps] + totals[:, starts + steps, starts + length]
        span = slice(None), starts[:, 0], starts[:, 0] + length
        totals[span] += sums.max(axis=2)
        splits[span] = starts[:, 0] + steps[sums.argmax(axis=2)]
    return splits


def train_parser(trees: Sequence[Tree]) -> Parser:
    trees = [tree for tree in trees if len(tree.leaves()) <= _MAX_TRAINED_WORDS] or trees
    leaves, spans = [tree.leaves() for tree in trees], list(map(_spans, trees))
    seen = Counter(one for row in leaves for leaf in row for one in _features(leaf.word))
    chains = Counter(chain for row in spans for chain in row.values())
    labels = ["", *sorted(chain for chain, count in chains.items() if count > len(trees) // 2000)]
    tags = sorted({leaf.label for row in leaves for leaf in row})
    parser = Parser(["", *(one for one, count in seen.items() if count > 1)], [*labels, "X"], tags)
    label_ids, tag_ids = ({name: at for at, name in enumerate(one)} for one in (labels, tags))
    random, lengths = np.random.default_rng(0), list(map(len, leaves))
    steps: list[list[int]] = []
    for _ in range(_EPOCHS):
        epoch = list(_by_length(lengths, random.permutation(len(trees)).tolist(), _BATCH_WORDS))
        steps += [epoch[at] for at in random.permutation(len(epoch))][: _MAX_STEPS - len(steps)]
    optimiser = Optimiser(parser, [], 5e-3)
    for number, rows in enumerate(steps):
        posts = lengths[rows[0]] + 1
        chart = np.zeros((len(rows), posts, posts), np.int64)
        for at, row in enumerate(rows):
            for (start, end), chain in spans[row].items():
                chart[at, start, end] = label_ids.get(chain, len(labels))
        wanted = (
            torch.tensor(chart[:, *np.triu_indices(posts, 1)]),
            torch.tensor([[tag_ids[leaf.label] for leaf in leaves[row]] for row in rows]),
        )
        found = parser([[leaf.word for leaf in leaves[row]] for row in rows])
        of_labels, of_tags = (
            functional.cross_entropy(scores.flatten(0, 1), right.flatten(), reduction="sum")
            for scores, right in zip(found, wanted, strict=True)
        )
        torch.autograd.backward((of_labels + of_tags) / _BATCH_WORDS)
        optimiser.step(number, number / len(steps))
    return parser


def bracket_f1(parser: Parser, trees: Sequence[Tree]) -> float:
    """Labelled brackets over all the trees, from their words alone, with punctuation counted."""
    parsed = parser.parse([[leaf.word for leaf in tree.leaves()] for tree in trees])
    right = total = 0
    for ours, theirs in zip(parsed, trees, strict=True):
        found, wanted = Counter(ours.phrases()), Counter(theirs.phrases())
        right, total = right + (found & wanted).total(), total + (found + wanted).total()
    return 200 * right / max(total, 1)
