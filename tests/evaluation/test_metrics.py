import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from earspan import Commit, Draft, Repair, SentenceEnd
from earspan.decoding import latency
from earspan.evaluation import Instance, Result, bootstrap, measures
from earspan.evaluation.resegment import resegment
from earspan.evaluation.timeline import Moment, Timeline, joined
from earspan.languages import find_language

GERMAN = find_language("de")


# From SimulEval 1.1.4's scorers, but for CW, which it does not have.
@pytest.mark.parametrize(
    ("delays", "source", "reference", "expected"),
    [
        ([3, 4, 5, 6, 6, 6], 6, 6, [0.8333, 3, 3, 3, 1.5]),
        ([5, 5, 5, 5], 5, 4, [1, 5, 5, 5, 5]),
        ([2, 3, 4, 5, 6, 6, 6, 6], 6, 4, [1.5833, 1, 2.5, 2.6875, 1.2]),
        ([1, 1, 4, 4, 4, 7], 7, 8, [0.375, 1.3125, 1.3125, 1.4444, 2.3333]),
        ([1200, 1250, 2500, 3700, 3800], 3000, 6, [0.6917, 1412.5, 1412.5, 1500, 760]),
    ],
)
def test_latency(delays, source, reference, expected):
    names = ("AP", "AL", "LAAL", "DAL", "CW")
    found = [latency.METRICS[name](delays, source, reference) for name in names]
    assert found == pytest.approx(expected, abs=1e-4)


def timeline(*steps, language=GERMAN):
    line = Timeline(language)
    for fed, events in enumerate(steps, 1):
        line.add(events, Moment(fed))
    return line


def test_erasure_counts_all_after_the_common_prefix():
    words = timeline([Draft("a b c")], [Draft("a d c e")], [Commit("a d c e"), SentenceEnd()]).words
    assert sum(word.erased for word in words) / len(words) == 2 / 4
    assert [word.shown for word in words] == [1, 2, 2, 2]
    assert [word.written.fed for word in words] == [3, 3, 3, 3]


def test_late_punctuation_completes_a_word_that_was_written_earlier():
    line = timeline([Commit("Haus")], [], [], [Commit(", das."), SentenceEnd()])
    assert [(word.written.fed, word.completed.fed) for word in line.words] == [(1, 4), (4, 4)]
    assert line.longest_wait == 3


def test_a_script_without_spaces_counts_characters():
    line = timeline([Commit("你好")], [Commit("吗"), SentenceEnd()], language=find_language("zh"))
    assert [word.written.fed for word in line.words] == [1, 1, 2]
    assert joined(line.words) == "你好吗"


def test_repairs_are_scored_as_corrected_and_as_spoken():
    words = timeline(
        [Commit("Er traf")], [Repair(" traf", " besuchte")], [Commit(" es."), SentenceEnd()]
    ).words
    assert joined(words) == "Er besuchte es."
    assert [(word.written.fed, word.withdrawn.strip()) for word in words][1] == (2, "traf")
    text = "Er besuchte das große Treffen in Moskau"
    instance = Instance("", text, text, 7, [7] * 7, repaired=[(1, "traf"), (3, "große")])
    scores = Result("", [instance], GERMAN).scores
    assert (scores["repairs"], scores["% on errors"], scores["% of all words errors"]) == (2, 50, 0)
    assert scores["BLEU as spoken"] < scores["BLEU"] == pytest.approx(100)


def test_quality_is_sacrebleus():
    outputs = ["Das Haus ist sehr schön.", "", "Wir gehen heute nicht zur Schule."]
    references = ["Das Haus ist wirklich sehr schön.", "Nein.", "Wir gehen heute nicht zur Arbeit."]
    for name, score in (("BLEU", sacrebleu.corpus_bleu), ("chrF", sacrebleu.corpus_chrf)):
        measure = measures.quality(name, outputs, references, GERMAN)
        assert measure.value == pytest.approx(score(outputs, [references]).score)


def test_word_errors_ignore_case_and_punctuation():
    pairs = [("It's a red house.", "its a house"), ("你好吗", "你们吗"), ("Yes", "")]
    instances = [Instance(said, "", "", 1, [], heard=heard) for said, heard in pairs]
    assert measures.word_error_rate(instances).value == pytest.approx(100 * 3 / 8)


def test_the_bootstrap_is_paired():
    scores = np.random.default_rng(0).normal(0, 10, (3, 300))
    base, better, other = (
        measures.ratio([(value, 1) for value in values])
        for values in (scores[0], scores[0] + 0.2 + scores[1] / 100, scores[2])
    )
    small = bootstrap.difference(better, base)
    assert 0.1 < small.low < small.value < small.high < 0.3
    assert small.p < 0.01 < bootstrap.difference(other, base).p
    assert bootstrap.difference(base, base).p == 1


WORDS = st.lists(st.sampled_from(["a", "b", "Ü", "###", "</s>", "，"]), max_size=8)


@given(WORDS, st.lists(WORDS.filter(len), min_size=1, max_size=4))
def test_resegmenting_keeps_every_word_in_order(words, references):
    parts = resegment(words, words, references)
    assert len(parts) == len(references)
    assert [word for part in parts for word in part] == words


def test_resegmenting_follows_the_reference_and_is_silent(capfd):
    words = ["the", "cat", "sat", "down", "a", "dog", "ran"]
    references = [["the", "cat", "sat", "down"], ["one", "dog", "ran"]]
    assert resegment(range(7), words, references) == [range(4), range(4, 7)]
    assert capfd.readouterr() == ("", "")
