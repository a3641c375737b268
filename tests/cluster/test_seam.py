import pytest

from earspan.cluster.replay import Recent, Turn
from earspan.cluster.seam import Seam
from earspan.events import Commit, Draft, SentenceEnd
from earspan.server.desk import Setup

SECOND = bytes(32_000)


def events_of(text, language="de"):
    """Each word is a commit, and `|` ends a sentence."""
    end = SentenceEnd(language=language)
    return [end if one == "|" else Commit(f" {one}", language=language) for one in text.split()]


def shown(events):
    return "".join(getattr(one, "text", " |") for one in events).strip()


@pytest.mark.parametrize("replayed", range(10))
@pytest.mark.parametrize(
    ("published", "new", "rest"),
    [
        ("Gut. | Wir gehen", "Gut. | Wir gehen heute nach Hause. |", "heute nach Hause. |"),
        ("Sehr gut. | Wir gehen", "gut. | Wir gehen heute weg. |", "heute weg. |"),
        ("Gut. | Wir gehen", "Das ist gut. | Wir gehen heute weg. |", "heute weg. |"),
        ("Gut. | Wir laufen heute", "Gut. | Wir gehen heute weg. |", "weg. |"),
        ("Gut. | Wir gehen. |", "Gut. | Wir gehen! | Es regnet. |", "Es regnet. |"),
        ("Gut. | Wir gehen", "Gut. | Wir gehen. | Es regnet. |", ". | Es regnet. |"),
        ("Ja. | Ja. |", "Ja. | Ja. | Ja. |", "Ja. |"),
    ],
)
def test_only_what_follows_the_published_words_comes(published, new, rest, replayed):
    """However far the new worker has come by the end of the input that it hears again."""
    new = events_of(new)
    seam = Seam(events_of(published), new[:replayed])
    mended = [one for event in new[replayed:] for one in seam.mend([event], closed=False)]
    assert shown(mended + seam.mend([], closed=True)) == rest


def test_a_script_without_spaces_is_joined_by_characters():
    seam = Seam([Commit("今天天气", language="zh")], [])
    assert shown(seam.mend([Commit("今天天气很好。", language="zh")], closed=True)) == "很好。"


def test_a_language_that_had_no_words_passes_whole():
    french = [*events_of("Bon", "fr"), Draft(" jour", language="fr")]
    assert Seam(events_of("Gut"), french + events_of("Gut")).mend([], closed=False) == french


def test_two_sentences_are_kept_and_never_over_a_minute():
    recent, setup = Recent(16_000, 100.0), Setup("en", [])
    for second in range(1, 200):
        ends = [SentenceEnd(language="en", transcript=True)] * (second in (10, 20, 30))
        recent.add(Turn(setup, [SECOND], ends), 100.0 + second)
        if second == 35:
            assert 110 < recent.start < 119
    assert len(recent.turns) == 60
    recent.add(Turn(setup, [None], []), 299.0)
    assert (list(recent.turns), recent.start) == ([], 299.0)


@pytest.mark.parametrize("published", ["Gut. |", "Gut. | Der Zug", "Gut. | Spät kommt Anna"])
def test_a_copied_sentence_stays_whole_and_flagged_across_the_seam(published):
    copy = Commit(" Sadly, Anna is late.", language="de", untranslated=True)
    seam = Seam(events_of(published), events_of("Gut. |"))
    events = seam.mend([copy, SentenceEnd(language="de")], closed=True)
    flagged = [event for event in events if isinstance(event, Commit) and event.untranslated]
    assert shown(flagged) == "Sadly, Anna is late."
