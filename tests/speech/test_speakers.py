"""What real speakers bring: fillers, names, other languages, and our own voice."""

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import at_16_khz, clips, error_rate, joined, written
from sounds import RATE, music, noise, silence
from support import DEMO_TEXT, SHARED_DATA, commits, committed, in_steps, needs_shared_data, run

from earspan import Commit, InputError, Interpreter, LanguageError, SentenceEnd, Voice
from earspan.decoding.prefix import Update
from earspan.decoding.words import Word, text_of
from earspan.languages import find_language
from earspan.speech.echoes import Echoes
from earspan.speech.fluency import Fluency
from earspan.speech.transcript import Transcript

pytestmark = pytest.mark.usefixtures("t5", "whisper")
ENGLISH = find_language("en")


def words_of(text):
    return [Word(one, (), 1, (0, 0)) for one in text.split("|")]


def sifted(text, step=1, code="en", echoes=None):
    fluency, words = Fluency(find_language(code), echoes or Echoes()), words_of(text)
    steps = (
        fluency.sift(words[at : at + step], words[at + step :]) for at in range(0, len(words), step)
    )
    return "".join(text_of(kept) for kept, _ in steps).strip()


@pytest.mark.parametrize("step", [1, 2, 20])
@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        (" We| need|, uh|, more| data|.", "We need more data."),
        (" Um|, so| it| works|. Uh|, yes|.", "So it works. Yes."),
        (" It| works|, um|. Good", "It works. Good"),
        (" I|, I|, I| think| the| the| model", "I think the model"),
        (" in| the| uh| in| the| end", "in the end"),
        (" the| mo|- model", "the model"),
        (" Uh|.", ""),
    ],
)
def test_fillers_and_stutters_go(heard, meant, step):
    assert sifted(heard, step).lstrip(".") == meant


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", " He| had| had| very| very| little|. No|, no|, no"),
        ("en", " Dial| five| five| five|, or| go| to| the| ER|. Do| it|. It| helps"),
        ("en", " uh|-huh|, a| re|-read"),
        ("de", " um| die| die| er| bat"),
        ("fr", " nous| nous| levons"),
        ("pt", " um| livro"),
    ],
)
def test_what_is_meant_stays(code, text):
    assert sifted(text, code=code) == text.replace("|", "").strip()


@given(st.lists(st.sampled_from([" the", ", uh", " cat", ". Um", " in", ". We"]), max_size=9))
def test_sifting_adds_nothing_and_keeps_content(words):
    text = sifted("|".join([" A", *words]))
    assert "uh" not in text.lower()
    assert bool(text.lower().count("cat")) == (" cat" in words)
    assert len(text.split()) <= len(words) + 1


def test_a_pause_ends_a_long_sentence_without_punctuation():
    def ends(count):
        times = [*(0.3 * at for at in range(count)), 0.3 * count + 1]
        update = Update([Word(" word", (), 1, (at, at)) for at in times], "")
        events = Transcript(ENGLISH, lambda _: 0, spoken=True).add(update, 20)
        return sum(isinstance(event, SentenceEnd) for event in events)

    assert (ends(5), ends(20)) == (0, 1)


def test_what_we_have_just_said_is_not_translated_again(interpreter, talk):
    stream = interpreter.stream()
    stream.ignore(DEMO_TEXT.split(".")[0])
    heard = committed(run(stream, in_steps(talk[: 9 * RATE])), "en")
    assert heard.startswith("You are listening")
    stream = interpreter.stream()
    stream.ignore(DEMO_TEXT.split(".")[0])
    later = run(stream, in_steps(np.concatenate([silence(16), talk[: 4 * RATE]])))
    assert committed(later, "en").startswith("Good morning")


def test_a_name_that_we_spoke_may_be_said_again():
    echoes = Echoes()
    echoes.add("Sie arbeitet bei der Fondazione Bruno Kessler", 0)
    assert sifted(" at| Fondazione| Bruno| Kessler", echoes=echoes) == "at Fondazione Bruno Kessler"


@pytest.mark.parametrize("mode", ["stream", "offline"])
@pytest.mark.parametrize("others", [0, 100])
def test_a_glossary_mends_a_name_and_adds_nothing(interpreter, mode, others):
    onnxruntime.set_seed(0)
    voice, line = Voice("en", threads=1), "This morning we met Kathrynne Jonson at the station."
    sounds = voice.stream().feed([Commit(line), SentenceEnd()])
    speech = at_16_khz(np.concatenate([one.samples for one in sounds]), voice.rate_hz)
    terms = ["Kathrynne Jonson", "station master", "mourning veil", "photosynthesis"]
    glossary = dict.fromkeys([*terms, *(f"widget {number}" for number in range(others))])
    audio = np.concatenate([noise(2), speech, silence(2), music(3)])
    events = run(getattr(interpreter, mode)(glossary=glossary), in_steps(audio))
    assert error_rate([committed(events, "en")], [line]) == 0
    assert "Kathrynne Jonson" in committed(events, "de")


def test_offline_recognition_loses_no_words(interpreter, talk):
    audio = np.concatenate([talk, music(6), silence(30), talk[: 4 * RATE]])
    events = run(interpreter.offline(), in_steps(audio, 7))
    assert error_rate([committed(events, "en")], [f"{DEMO_TEXT} {DEMO_TEXT.split('.')[0]}"]) < 5
    assert "250 Studenten" in committed(events, "de")
    assert commits(events)[-1].span[0] == pytest.approx(len(talk) / RATE + 39, abs=0.8)


def test_a_missing_text_model_names_the_direct_way():
    with pytest.raises(LanguageError, match="--direct"):
        Interpreter("haw", "en")
    with pytest.raises(InputError, match="no transcript"):
        Interpreter("de", "en", threads=1, direct=True).stream(glossary={"Haus": "home"})
    with pytest.raises(InputError, match=r"Glossary\.load"):
        Interpreter("auto", "de", threads=1).stream(glossary={"house": "Heim"})


def test_speech_in_the_target_language_passes_through(talk):
    stream = Interpreter("auto", "en", threads=1).stream()
    assert stream.source is None
    events = run(stream, in_steps(talk[: 9 * RATE]))
    assert stream.source == "en"
    assert committed(events).startswith("Good morning")
    assert committed(events).count("morning") == 1


@needs_shared_data
def test_direct_translation_is_live_and_goes_on_into_a_third_language():
    clip = clips(SHARED_DATA, "fleurs", "es")[1]
    interpreter = Interpreter("es", ["en", "de", "es"], threads=1, direct=True)
    events = run(interpreter.stream(), in_steps(clip.samples))
    assert all(event.transcript == (event.language == "es") for event in events)
    assert error_rate([committed(events, "es")], [clip.entry["transcript"]]) < 30
    whole = written(interpreter.offline(), clip.samples)
    assert error_rate([committed(events, "en")], [whole]) < 50
    assert min(one.read for one in commits(events) if one.language == "de") < clip.seconds - 1


@needs_shared_data
def test_the_language_is_followed_from_utterance_to_utterance():
    order = ["de", "en", "fr", "en"]
    audio, _ = joined(clips(SHARED_DATA, "fleurs", code)[at] for at, code in enumerate(order))
    events = run(Interpreter("auto", "en", threads=1).stream(), in_steps(audio))
    heard = [one.language for one in events if isinstance(one, SentenceEnd) and one.transcript]
    assert [code for at, code in enumerate(heard) if heard[at - 1 : at] != [code]] == order
    english = committed(events, "en")
    assert len(english.split()) > 50
    assert "  " not in english
    assert english == english.strip()


def test_a_language_that_is_dropped_closes_its_sentence(interpreter, talk):
    stream = interpreter.stream(lag=1)
    events = [event for piece in in_steps(talk[: 3 * RATE]) for event in stream.feed(piece)]
    before, stream.targets = committed(events, "de"), []
    assert stream.feed(talk[:0]) == [SentenceEnd(language="de")]
    stream.targets = ["de"]
    assert before
    assert committed(run(stream, in_steps(talk[3 * RATE : 7 * RATE])), "de").startswith(" ")


def test_a_term_does_not_replace_a_word_that_is_clearly_another(interpreter, talk):
    glossary = dict.fromkeys(["good warning", "short walk", "recoding", "commuter", "translator"])
    heard = committed(run(interpreter.offline(glossary), in_steps(talk[: 9 * RATE])), "en")
    assert error_rate([heard], [" ".join(DEMO_TEXT.split(".")[:2])]) == 0
