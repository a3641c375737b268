"""Repairs, and the drafts of re-translation."""

from itertools import pairwise

from support import SENTENCES, committed, run, word_by_word

from earspan import Commit, Draft, Repair

HASTY = word_by_word("The president visited the small town on Monday.")


def corrected(events):
    text = ""
    for event in events:
        if isinstance(event, Repair):
            assert event.wrong and text.endswith(event.wrong)
            text = text.removesuffix(event.wrong)
        if isinstance(event, Commit | Repair):
            text += event.text
    return text


def test_a_repair_corrects_a_hasty_word_and_translation_goes_on_from_it(translator):
    plain = run(translator.stream(policy="wait-1"), HASTY)
    assert not any(isinstance(event, Repair) for event in plain)
    assert not committed(plain).startswith("Der Präsident ")

    events = run(translator.stream(policy="wait-1", repair=True), HASTY)
    first = next(event for event in events if isinstance(event, Repair))
    assert (first.language, first.transcript) == ("de", False)
    assert corrected(events).startswith("Der Präsident ")
    assert corrected(events).count("Präsident") == 1
    assert committed(events).startswith(first.wrong)


def test_after_a_repair_wait_k_waits_a_word_longer(translator):
    events = run(translator.stream(policy="wait-1", repair=True), HASTY)
    at = next(at for at, event in enumerate(events) if isinstance(event, Repair))
    assert len(corrected(events[: at + 1]).split()) == events[at].read - 1


def test_repairs_keep_protected_spans(translator):
    text = "The 42 president of a@b.org visited the town with 7 cats."
    result = corrected(run(translator.stream(policy="wait-1", repair=True), word_by_word(text)))
    assert [result.count(span) for span in ("42", "a@b.org", "7")] == [1, 1, 1]


def drafts(translator, policy):
    events = run(translator.stream(policy=policy), word_by_word(SENTENCES[0]))
    assert sum(isinstance(event, Commit) for event in events) == 1
    return [event.text for event in events if isinstance(event, Draft)], committed(events)


def test_retranslation_is_the_offline_translation_of_each_prefix(translator):
    shown, final = drafts(translator, "retranslation")
    assert final == translator.translate(SENTENCES[0])
    assert translator.translate("The committee will publish").rstrip(".") in shown
    assert any(not late.startswith(early) for early, late in pairwise(shown))


def test_a_mask_hides_words_and_a_strong_bias_never_revises(translator):
    plain, masked = (drafts(translator, name)[0] for name in ("retranslation", "retranslation-2"))
    assert masked[-1].split() == plain[-1].split()[:-2]
    shown, final = drafts(translator, "retranslation:bias=0.6")
    assert all(late.startswith(early) for early, late in pairwise([*shown, final]))
