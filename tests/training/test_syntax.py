"""Trees as parsers write them, phrases from dependencies, the parser, and chunks."""

import random
from itertools import pairwise

import pytest
import toy_german
from hypothesis import given, settings
from hypothesis import strategies as st

from earspan import InputError
from earspan.training.syntax import parses
from earspan.training.syntax.chunks import Chunk, agreement, sized
from earspan.training.syntax.dependencies import read_dependencies
from earspan.training.syntax.parser import Parser, words_to_parse
from earspan.training.syntax.parses import Parses, parse_lines, parser_for
from earspan.training.syntax.treebank import read_treebank
from earspan.training.syntax.trees import Tree, parse_trees, read_trees

STORE = "(S (NP (DT the) (NN man)) (VP (VBD went) (PP (TO to) (NP (DT the) (NN store)))))"
WORDS = st.text("abc(", min_size=1, max_size=6)
TREES = st.recursive(
    st.builds(Tree, st.just("NN"), st.just(()), word=WORDS),
    lambda inner: st.builds(
        Tree,
        st.sampled_from(["NP", "VP"]),
        st.lists(inner, min_size=1, max_size=4).map(tuple),
        st.just(""),
    ),
)


def tree_of(text):
    (tree,) = parse_trees(text.splitlines())
    return tree


def chunks(tree, pieces, k):
    return " ".join(map(str, sized(tree_of(tree), pieces.split("|")).chunks(k)))


@pytest.mark.parametrize(
    ("k", "wanted"), [(2, "NP2 VBD1 TO1 NP2"), (3, "NP2 VBD1 PP3"), (4, "NP2 VP4"), (6, "S6")]
)
def test_the_published_chunks(k, wanted):
    assert chunks(STORE, " the| man| went| to| the| store", k) == wanted


def test_sizes_count_pieces_and_a_long_word_goes_on():
    assert chunks(STORE, " the| m|an| went| to| the| |s|t|o|re", 2) == (
        "DT1 NN2 VBD1 TO1 DT1 NN2 CONT2 CONT1"
    )


def test_pieces_find_their_words_though_the_parser_cut_and_quoted_otherwise():
    tree = (
        "(S (`` ``) (NP (PRP I)) (VP (VBP do) (RB n't)) (: ...) ('' '') (PRN -LRB- (CD 1) -RRB-))"
    )
    assert chunks(tree, " “|I| don|'|t|…|”| (|1|)", 3) == "``1 NP1 VP3 :1 ''1 PRN3"


@given(TREES, st.integers(1, 7), st.randoms())
def test_chunks_cover_each_piece_once(tree, k, chance):
    text = "".join(f" {leaf.word}" for leaf in tree.leaves())
    cuts = sorted({0, len(text), *chance.choices(range(len(text)), k=len(text) // 2)})
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    sizes = [chunk.size for chunk in sized(tree, pieces).chunks(k)]
    assert sum(sizes) == len(pieces)
    assert 0 < min(sizes) <= max(sizes) <= k


@given(TREES)
def test_a_written_tree_is_read_back(tree):
    assert tree_of(str(tree)) == tree


def test_agreement_counts_a_label_for_each_token():
    noun, verb = Chunk("NP", 3), Chunk("VP", 1)
    assert agreement([noun, verb], [Chunk("NP", 1), Chunk("NP", 2), verb]) == (1, True)
    assert agreement([noun, verb], [verb, Chunk("NP", 1)]) == (pytest.approx(2 / 3), False)


@pytest.mark.parametrize(
    "written",
    [
        f"(ROOT {STORE})",
        f"\ufeff# a title\r\n\r\n( {STORE} )\r\n",
        "(TOP\n" + STORE.replace(" (", "\n\t(") + "\n)",
        STORE.replace("(NP (DT the) (NN man))", "(NP-SBJ=2 (DT the) (NN man) (SBAR (-NONE- *T*)))"),
    ],
)
def test_trees_as_parsers_write_them(tmp_path, written):
    (tmp_path / "trees").write_bytes(written.encode())
    assert read_trees(tmp_path / "trees") == [tree_of(STORE)]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (f"{STORE}\n{STORE[:-1]}\n{STORE}", "line 2: the tree that starts here is never closed"),
        (f"{STORE})", "line 1: '\\)' stands outside"),
        ("the man went", "'the' stands outside"),
        ("(S " * 100_000, "over 200 levels deep"),
    ],
    ids=range(4),
)
def test_bad_trees_are_refused(tmp_path, written, message):
    (tmp_path / "trees").write_text(written)
    with pytest.raises(InputError, match=message):
        read_trees(tmp_path / "trees")


def test_a_line_finds_its_tree_by_its_words():
    known = Parses([tree_of(STORE)])
    assert known.of("The man went to the “store”.") == tree_of(STORE)
    assert known.of("the man went home") is None


def conllu(tmp_path, text):
    rows = (
        "\t".join([number, form, "_", tag, "_", "_", head, relation, "_", "_"])
        for number, form, tag, head, relation in map(str.split, text.split(";"))
    )
    (tmp_path / "a.conllu").write_text("# text = ...\n" + "\n".join(rows), encoding="utf-8")
    return read_dependencies(tmp_path / "a.conllu")


def test_phrases_from_dependencies_keep_contractions_whole(tmp_path):
    (tree,) = conllu(
        tmp_path,
        "1 Alte ADJ 2 amod; 2 Katzen NOUN 3 nsubj; 3 schlafen VERB 0 root; 3.1 _ _ _ _;"
        "4-5 im _ _ _; 4 in ADP 7 case; 5 dem DET 7 det; 6 warmen ADJ 7 amod; 7 Haus NOUN 3 obl",
    )
    assert str(tree) == (
        "(S (NP (ADJ Alte) (NOUN Katzen)) (VERB schlafen) "
        "(PP (ADP im) (NP (ADJ warmen) (NOUN Haus))))"
    )


@given(st.integers(1, 9), st.randoms())
def test_crossing_arcs_keep_the_words_in_order(tmp_path_factory, count, chance):
    order = chance.sample(range(1, count + 1), count)
    heads = {word: chance.choice(order[:at] or [0]) for at, word in enumerate(order)}
    text = ";".join(f"{word} w{word} NOUN {heads[word]} dep" for word in sorted(order))
    (tree,) = conllu(tmp_path_factory.mktemp("arcs"), text)
    assert [leaf.word for leaf in tree.leaves()] == [f"w{word}" for word in sorted(order)]


@pytest.mark.parametrize(
    "text", ["1 a X 2 dep; 2 b X 1 dep", "1 a X 0 root; 2 b X 3 dep; 3 c X 2 dep", "1 a X _ _"]
)
def test_dependencies_that_are_no_tree_are_refused(tmp_path, text):
    with pytest.raises(InputError, match="sentence at line 2 is no CoNLL-U tree"):
        conllu(tmp_path, text)


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1, max_size=40), min_size=1, max_size=4))
def test_even_an_untrained_parser_keeps_every_word(lines):
    trees = parse_lines(Parser([""], ["", "NP", "S VP"], ["NN"]), lines)
    for line, tree in zip(lines, trees, strict=True):
        assert [leaf.word for leaf in tree.leaves()] == (words_to_parse(line) or ["."])


def test_the_parser_learns_and_is_trained_once(tmp_path, monkeypatch):
    monkeypatch.setenv("EARSPAN_CACHE", str(tmp_path / "cache"))
    trees = [tree for *_, tree in random.Random(0).sample(toy_german.sentences(), 200)]
    (tmp_path / "some.mrg").write_text("\n".join(trees))
    assert list(map(len, read_treebank(tmp_path))) == [180, 20]
    assert parser_for(tmp_path)[1] > 95
    monkeypatch.delattr(parses, "train_parser")
    (tree,) = parse_lines(parser_for(tmp_path)[0], ["Cats sleep a lot"])
    assert str(tree) == "(S (NP (NNS Cats)) (VP (VBP sleep) (NP (DT a) (NN lot))))"
