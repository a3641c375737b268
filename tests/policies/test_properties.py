"""What holds for every policy, on the real model. Learned ones are tested with their own."""

import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EXAMPLE_POLICY, SENTENCES, commits, committed, run, sentence_ends, word_by_word

from earspan import Commit, Draft, SentenceEnd
from earspan.policies.names import POLICIES

NAMES = [
    *(name for name in POLICIES if name not in ("wait", "imitation", "agent")),
    "wait-2",
    "wait-3:catch_up=0.2",
    "wait-3:beam=3:tail_beam=3",
    "wait-if-diff-1:delta=2",
    "retranslation-1:bias=0.3",
    "segments-3",
    pytest.param(EXAMPLE_POLICY, id="from a file"),
]
TEXT = "We bought 12 apples today.\n\nDr. Lee ate them all! Why?"
pytestmark = pytest.mark.parametrize("policy", NAMES)


@pytest.fixture(scope="module")
def sharing(translator):
    return translator.sharing()


@settings(max_examples=6)
@given(st.sets(st.integers(0, len(TEXT))))
def test_any_cutting_loses_and_repeats_nothing(sharing, policy, cuts):
    pieces = [TEXT[start:end] for start, end in pairwise([0, *sorted(cuts), len(TEXT)])]
    events = run(sharing.stream(policy=policy), pieces)
    assert re.fullmatch(r"Wir \D*12 [^\d\n]*\.\n\nDr\. Lee [^\n]*! Warum\?", committed(events))
    assert committed(events).count("Lee") == 1
    assert sentence_ends(events, "de") == 3
    assert events[-1] == SentenceEnd(language="de")
    reads = [commit.read for commit in commits(events)]
    assert reads == sorted(reads)
    assert all(0 <= commit.span[0] <= commit.span[1] <= commit.read for commit in commits(events))


def test_commits_never_change(sharing, policy):
    events = run(sharing.stream(policy=policy), word_by_word(SENTENCES[2]))
    assert {type(event) for event in events} <= {Commit, Draft, SentenceEnd}
    # Nor does a later commit or draft turn a committed word into another one.
    later = [event.text for event in events[events.index(commits(events)[0]) + 1 : -1]]
    assert not any(text[:1].isalnum() for text in later)


@settings(max_examples=2)
@given(st.integers(2, 8))
def test_source_not_yet_read_affects_nothing(translator, sharing, policy, cut):
    """The second stream also reuses work on the whole of the first sentence."""
    one, other = (word_by_word(sentence) for sentence in SENTENCES[::4])
    run(sharing.stream(policy=policy), one)
    fresh, informed = translator.stream(policy=policy), sharing.stream(policy=policy)
    early = [event for piece in one[:cut] for event in fresh.feed(piece)]
    events = run(informed, "".join(one[:cut] + other[-3:]))
    assert events[: len(early)] == early
    assert all(commit.read > cut for commit in commits(events[len(early) :]))
