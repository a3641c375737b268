import gzip
import random

import numpy as np
import pytest
from commands import earspan
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED_DATA, needs_shared_data
from toy_grammar import MEETING, REPORT

from earspan import InputError
from earspan.languages import LANGUAGES
from earspan.training.alignment import Rates, align
from earspan.training.corpus import load_corpus, read_split
from earspan.training.examples import Example, batches
from earspan.training.phonetics import Homophones, garbled

pytestmark = pytest.mark.xdist_group("toys")  # so that each is trained once
DE, EN, ZH = (LANGUAGES[code] for code in ("de", "en", "zh"))
LENGTHS = random.Random(0).choices(range(2, 30), k=600)
GERMAN, ENGLISH = ([" ".join([word] * size) for size in LENGTHS] for word in ("Tür", "door"))


def corpus(folder, german=GERMAN, english=ENGLISH):
    for code, lines in (("de", german), ("en", english)):
        (folder / f"train.{code}").write_text("\n".join(lines), encoding="utf-8")
    return load_corpus(folder, DE, EN)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("train.de.gz", gzip.compress("\n".join(GERMAN).encode())),
        ("Train.DE", "\r\n".join(GERMAN).encode("utf-8-sig")),
        ("train.deu.txt", "\n\n".join(GERMAN).replace(" ", " \t").encode() + b"\n\n"),
    ],
    ids=["gzip", "windows", "spaced"],
)
def test_a_file_as_people_save_it_gives_the_same_corpus(tmp_path, name, content):
    clean = corpus(tmp_path)
    (tmp_path / "train.de").unlink()
    (tmp_path / name).write_bytes(content)
    assert load_corpus(tmp_path, DE, EN) == clean


@pytest.mark.parametrize(
    ("english", "cause"),
    [
        ([], "is empty"),
        (ENGLISH[1:], "has 600 lines of text and .* has 599"),
        ([*ENGLISH[:300], *ENGLISH[301:], "door"], "misaligned from about line [23]01"),
        (sorted(ENGLISH), "misaligned from about line 1"),
    ],
    ids=["empty", "short", "shifted", "shuffled"],
)
def test_bad_data_is_refused(tmp_path, english, cause):
    with pytest.raises(InputError, match=cause):
        corpus(tmp_path, english=english)


def test_a_cut_off_gzip_file_is_refused(tmp_path):
    (tmp_path / "train.de.gz").write_bytes(gzip.compress("\n".join(GERMAN).encode())[:-20])
    with pytest.raises(InputError, match="not a whole gzip file"):
        load_corpus(tmp_path, DE, None)


def test_a_pair_with_an_empty_side_is_left_out_with_a_notice(tmp_path, caplog):
    found = corpus(tmp_path, english=["", *ENGLISH[1:]])
    assert (len(found.train), len(found.dev)) == (570, 29)
    assert "the first is line 1" in caplog.text


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("multi30k", "de"),
        ("tatoeba-zh-en", "zh"),
        ("tatoeba-de-en", "de"),
        ("tanaka-ja-en", "ja"),
        ("ted-en-de", "de"),
    ],
)
def test_real_corpora_count_as_aligned(name, source):
    assert len(read_split(SHARED_DATA / "train" / name, "train", LANGUAGES[source], EN)) > 4000


def test_the_examples_sentences_are_held_out(toy_data):
    assert not {MEETING, REPORT} & set((toy_data / "train.zh").read_text("utf-8").splitlines())


@settings(max_examples=50)
@given(
    st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40)), min_size=1), st.integers(16, 200)
)
def test_batches_hold_each_example_once_within_their_size(lengths, tokens):
    examples = [Example(str(at), [0] * one, [0] * other) for at, (one, other) in enumerate(lengths)]
    found = batches(examples, tokens, np.random.default_rng(0))
    assert sorted(int(one.text) for batch in found for one in batch) == list(range(len(lengths)))
    assert all(
        len(one) == 1 or len(one) * max(each.size for each in one) <= tokens for one in found
    )


def test_noise_swaps_a_share_of_characters_for_homophones():
    assert Homophones(["有又有 a 他"]).garble("有 a 他", 1, np.random.default_rng(0)) == "又 a 他"
    with pytest.raises(InputError, match="only 0% of the characters"):
        garbled(["有他"], 0.1, seed=1)
    clean = "有他人" * 333
    noisy = garbled([clean, "又她"], 0.1, seed=1)[0]
    assert 70 < sum(map(str.__ne__, clean, noisy, strict=True)) < 130
    assert noisy.replace("又", "有").replace("她", "他") == clean


def test_alignments_find_a_moved_verb_and_an_added_word():
    chance, pairs = random.Random(0), []
    for _ in range(500):
        *words, verb = chance.sample(range(40), 5)
        english = [f"e{number}" for number in (words[0], verb, *words[1:])]
        pairs.append(
            (" ".join(f"d{number}" for number in (*words, verb)), " ".join(["the", *english]))
        )
    assert {tuple(one) for one in align(pairs, DE, EN)} == {(0, 1, 5, 2, 3, 4)}


def test_rates_count_unread_and_unaligned_words():
    rates = Rates.of([np.array([2, 1, 6, 0]), np.array([1])], (1, 3, 4))
    assert rates == Rates({1: 40, 3: 20, 4: 0}, 20)


def test_rewriting_adds_the_best_live_translations(toy, toy_data, tmp_path):
    (data := tmp_path / "data").mkdir()
    for code in ("zh", "en"):
        lines = (toy_data / f"train.{code}").read_text("utf-8").splitlines()
        (data / f"train.{code}").write_text("\n".join(lines[:100]), encoding="utf-8")
    options = ["--from", "zh", "--to", "en", "--model", toy("wait-k", k=5), "--policy", "wait-5"]
    arguments = ["corpus", "rewrite", "--data", data, *options, "--threads", 1]
    code, table, _ = earspan(*arguments, "--out", tmp_path / "new")
    old, new = (read_split(folder, "train", ZH, EN) for folder in (data, tmp_path / "new"))
    assert (code, new[:100], len(new)) == (0, old, 140)
    assert set(new[100:]) <= set(old)  # this model gets well over 40% exactly right
    assert "anticipated at k=3" in table
    assert "is not empty" in earspan(*arguments, "--out", data)[2]
