import re
from statistics import fmean

import pytest
from checkpoints import make_marian
from support import DEMO_TEXT, SENTENCES, commits, committed, run, sentence_ends, word_by_word

from earspan import Draft, InputError, Translator
from earspan.models import catalogue

POLICIES = [None, "wait-2", "agreement", "attention"]
TEXT = "We bought 12 apples today.\n\nDr. Lee ate them all! Why?"


@pytest.mark.parametrize("policy", POLICIES)
def test_whole_words_are_committed_before_the_sentence_ends(translator, policy):
    events = run(translator.stream(policy=policy), word_by_word(SENTENCES[0]))
    assert commits(events)[0].read <= 6
    assert any(isinstance(event, Draft) and event.text for event in events)
    assert not any(commit.text[0].isalnum() for commit in commits(events)[1:])
    assert committed(events).count(".") == 1
    assert run(translator.stream(policy=policy), SENTENCES[0] + " ") == events


def test_text_fed_at_once_gets_the_offline_translation(translator):
    assert committed(run(translator.stream(), [TEXT])) == translator.translate(TEXT)


def test_wait_k_keeps_its_schedule(translator):
    text = "We measured the speed of both models on the same computer."
    events = run(translator.stream(policy="wait-3"), word_by_word(text))
    reads = [commit.read for commit in commits(events) for _ in commit.text.split()]
    assert reads[:5] == [3, 4, 5, 6, 7]


def test_the_lag_can_be_changed_and_is_felt(translator):
    def mean_read(lag):
        stream = translator.stream()
        stream.lag = lag
        events = run(stream, word_by_word(" ".join(SENTENCES[::2])))
        return fmean(commit.read for commit in commits(events) for _ in commit.text.split())

    assert mean_read(2) + 1 < mean_read(7)


def test_a_policy_of_the_users_own(translator):
    class Never:
        def safe_words(self, guess, progress):
            return 0

    events = run(translator.stream(policy=Never()), word_by_word(SENTENCES[0]))
    assert [commit.text for commit in commits(events)] == [translator.translate(SENTENCES[0])]


def test_flush_closes_the_sentence_and_finish_the_stream(translator):
    stream = translator.stream()
    events = stream.feed("Thank you") + stream.flush() + stream.flush()
    events += stream.feed("The house") + stream.finish()
    assert committed(events) == " ".join(translator.translate_all(["Thank you", "The house"]))
    assert stream.finish() == []
    with pytest.raises(InputError, match="finished"):
        stream.feed("More")


def test_a_tentative_continuation_lets_the_last_word_be_read(translator):
    waiting, informed = (translator.stream(policy="wait-1") for _ in range(2))
    assert waiting.feed("Water") == []
    assert committed(informed.feed("Water", tentative=" is")) == "Wasser"


def test_tentative_words_inform_the_translation_but_are_not_translated(translator):
    def fed(tentative):
        return translator.stream(policy="wait-1").feed("The ", tentative=tentative)

    assert [committed(fed(noun)) for noun in ("dog", "cat", "house")] == ["Der", "Die", "Das"]
    stream = translator.stream(lag=1)
    events = stream.feed("We have ", tentative="bought 99 red apples")
    events += stream.feed("sold 12 pears.") + stream.finish()
    assert not re.search("99|Äpfel|gekauft", committed(events))
    assert commits(events)[0].read == 2


def test_a_pair_without_a_model_goes_through_english(t5, tmp_path, monkeypatch):
    monkeypatch.setitem(catalogue.MODELS, "ja>en", make_marian(tmp_path, languages=("ja", "en")))
    relay = Translator("ja", "de", threads=1)
    text = "The talk 42 starts.\nWrite to a@b.org now."
    events = run(relay.stream(), text)
    for output in (relay.translate(text), committed(events)):
        assert re.fullmatch(r".*42.*\n.*a@b\.org.*", output)
    assert {event.language for event in events} == {"de"}
    assert all(commit.span[1] <= commit.read <= 8 for commit in commits(events))


def test_endless_text_without_punctuation_keeps_moving(translator):
    words = re.sub(r"[.,]", "", DEMO_TEXT.lower()).split() * 2
    stream = translator.stream()
    pieces = [" ".join(words[at : at + 6]) + " " for at in range(0, len(words), 6)]
    assert sentence_ends([event for piece in pieces for event in stream.feed(piece)], "de") >= 2
