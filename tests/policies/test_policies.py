from dataclasses import replace

import pytest
from support import EXAMPLE_POLICY

from earspan import InputError
from earspan.policies import (
    Agreement,
    Attention,
    Confidence,
    Hearing,
    Progress,
    Retranslation,
    Search,
    Searching,
    Steady,
    WaitIfDiff,
    WaitIfWorse,
    WaitK,
    WholeSegments,
    Word,
    find_policy,
)


def guess(text, focus=None, probability=1.0):
    places = focus or [1] * len(text.split())
    return [
        Word(word, (), probability, (at, at)) for word, at in zip(text.split(), places, strict=True)
    ]


def test_wait_k():
    safe = [WaitK(3).safe_words(guess("a b c"), Progress(read, 1, [])) for read in range(1, 7)]
    assert safe == [0, 0, 0, 1, 2, 3]


@pytest.mark.parametrize(("previous", "safe"), [("", 0), ("a", 1), ("a x c", 1), ("a b c d", 3)])
def test_agreement(previous, safe):
    assert Agreement().safe_words(guess("a b c"), Progress(5, 0, guess(previous))) == safe


@pytest.mark.parametrize(("margin", "safe"), [(0, 4), (1, 2), (2, 1), (5, 0)])
def test_attention_stops_at_the_first_word_near_the_end(margin, safe):
    assert Attention(margin).safe_words(guess("a b c d", [1, 4, 5, 2]), Progress(5, 0, [])) == safe


def test_hearing_holds_a_doubtful_word_until_it_is_heard_again():
    doubtful = guess("a b c", [1.0, 4.0, 4.9], probability=0.2)
    assert Hearing().safe_words(doubtful, Progress(5, 0, [])) == 1
    assert Hearing().safe_words(doubtful, Progress(5, 0, doubtful)) == 2
    assert Hearing().safe_words(guess("a b c", [1.0, 4.0, 4.9]), Progress(5, 0, [])) == 2


def test_catch_up_writes_five_words_for_four():
    words = guess(" ".join("abcdefghijkl"))
    safe = [WaitK(2, 0.25).safe_words(words, Progress(read, 0, [])) for read in range(1, 9)]
    assert safe == [0, 1, 2, 4, 5, 6, 8, 9]


@pytest.mark.parametrize(
    ("read", "probability", "safe"), [(3, 0.1, 0), (3, 0.75, 1), (3, 1, 3), (11, 0, 2)]
)
def test_confidence_asks_for_less_as_the_lag_grows(read, probability, safe):
    words = guess("a b c d e", probability=probability)
    assert Confidence(0.9, 0).safe_words(words, Progress(read, 0, [])) == safe


def test_wait_if_worse_also_minds_a_falling_probability():
    before = guess("a b c", probability=0.5)
    now = [replace(word, probability=p) for word, p in zip(before, [0.6, 0.4, 0.9], strict=True)]
    assert WaitIfDiff().safe_words(now, Progress(5, 0, before)) == 3
    assert WaitIfWorse().safe_words(now, Progress(5, 0, before)) == 1


@pytest.mark.parametrize(("source", "safe"), [("x y", 0), ("x y,", 2), ("x, y", 0), ("x y z", 2)])
def test_whole_segments_end_at_punctuation_or_length(source, safe):
    progress = Progress(len(source.split()), 0, [], source=source.split())
    assert WholeSegments(3).safe_words(guess("a b"), progress) == safe


@pytest.mark.parametrize(
    ("name", "policy"),
    [
        (None, Steady()),
        ("Wait-3", WaitK(3)),
        ("attention-1", Attention(1)),
        ("wait-2:catch-up=-0.1", WaitK(2, -0.1)),
        ("wait-if-diff-3:delta=2", WaitIfDiff(3, 2)),
        ("retranslation:mask=2:bias=.5", Retranslation(2, 0.5)),
        ("wait-3:beam=4", Searching(WaitK(3), Search(beam=4))),
        ("steady:tail_beam=1", Searching(Steady(), Search(bounded=True))),
    ],
)
def test_names(name, policy):
    assert find_policy(name) == policy


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("wait-0", "before it reads"),
        ("wait", "needs a value for k"),
        ("best", "unknown policy"),
        (3, "unknown policy"),
        (WaitK, "give an instance"),
        ("confidence-70", "give probabilities"),
        ("agreement-2", "takes no number"),
        ("wait-3:bean=4", "no option bean"),
        ("wait-3:beam=many", "where a number belongs"),
        ("wait-3:beam=0", "from 1 to 64"),
        ("retranslation:bias=2", "from 0 to 1"),
        ("missing.py:Policy", "no file"),
        (f"{EXAMPLE_POLICY}x", "no class Confidentx"),
    ],
)
def test_a_wrong_name_says_why(name, cause):
    with pytest.raises(InputError, match=cause):
        find_policy(name)


def test_a_policy_from_a_file_takes_options(tmp_path):
    policy = find_policy(f"{EXAMPLE_POLICY}:threshold=0.3")
    assert policy.safe_words(guess("a b", probability=0.4), Progress(2, 0, [], lag=4)) == 2
    with pytest.raises(InputError, match=r"my_policy.py, line \d+ failed with AttributeError"):
        policy.safe_words(["not a word"], Progress(2, 0, []))
    (tmp_path / "broken.py").write_text("1 / 0")
    with pytest.raises(InputError, match="ZeroDivisionError"):
        find_policy(f"{tmp_path}/broken.py:Any")
