from itertools import pairwise

import pytest
from support import (
    DEMO_TEXT,
    SENTENCES,
    SHARED_DATA,
    T5,
    commits,
    disable_faithfulness_check,
    needs_shared_data,
    run,
    word_by_word,
)

from earspan import Translator
from earspan.evaluation import Engine, System, evaluate, load_text
from earspan.policies import Agreement, Progress, Search, Searching, judge


def longest_wait(events):
    return max(b - a for a, b in pairwise([0, *(commit.read for commit in commits(events))]))


@pytest.mark.parametrize("lag", [1, 2.5, 4])
def test_it_never_stalls(translator, lag):
    events = run(translator.stream(lag), word_by_word(DEMO_TEXT)[:45])
    assert longest_wait(events) <= 2 * lag + 2


def test_a_bounded_policy_is_made_to_write_even_if_the_model_has_ended(translator):
    class Never:
        search = Search(bounded=True)

        def safe_words(self, guess, progress):
            return 0

    assert longest_wait(run(translator.stream(2, Never()), word_by_word(SENTENCES[2]))) == 6
    babble = word_by_word("Thank you" + " um" * 20)
    unchecked = disable_faithfulness_check(translator)  # which would hold back this babble
    assert longest_wait(run(unchecked.stream(1, "agreement"), babble)) > 4
    bounded = Searching(Agreement(), Search(bounded=True))
    assert longest_wait(run(unchecked.stream(1, bounded), babble)) <= 4


def test_another_model_gets_the_general_judge(marian):
    general, own = (judge.judge_for(Progress(1, 0, [], model=name)) for name in (str(marian), T5))
    assert general is judge.packaged_judge("general") is not own
    events = run(Translator("en", "de", marian, threads=1).stream(2), word_by_word(SENTENCES[0]))
    assert longest_wait(events) <= 6


@pytest.mark.parametrize("name", ["general", "t5-small"])
def test_a_judge_trusts_a_settled_word_more_than_a_guessed_article(translator, name):
    risks = {}

    class Asking:
        def safe_words(self, guess, progress):
            one = judge.packaged_judge(name)
            risks[progress.read] = one.risk(guess, 0, progress)
            return 0

    run(translator.stream(policy=Asking()), word_by_word("The cat sleeps in the garden."))
    assert risks[1] > risks[4] + 1


@needs_shared_data
def test_it_holds_the_lag_and_beats_wait_k(t5):
    corpus = load_text(SHARED_DATA / "text" / "iwslt-tst2013.en-de.en", "en", "de", every=30)
    systems = [System(lag=3), System(lag=6), System("wait-2")]
    _, short, long, waiting = (
        one.scores for one in evaluate(corpus, systems, Engine(threads=1)).results
    )
    assert 2.3 < short["LAAL"] < 3.1
    assert 4.6 < long["LAAL"] < 6.1
    assert short["LAAL"] < waiting["LAAL"] + 0.3
    assert short["chrF"] > waiting["chrF"]
