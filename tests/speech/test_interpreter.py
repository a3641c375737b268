import re

import jiwer
import numpy as np
import pytest
from recordings import clips, plain
from sounds import RATE, music, noise, silence
from support import (
    DEMO_TEXT,
    SHARED_DATA,
    committed,
    in_steps,
    needs_shared_data,
    run,
    sentence_ends,
)

from earspan import Commit, InputError, Interpreter
from earspan.speech.media import Media


def error_rate(heard, spoken):
    return jiwer.wer(plain(spoken), plain(heard))


def commits(events, language):
    return [event for event in events if isinstance(event, Commit) and event.language == language]


@pytest.fixture(scope="module")
def events(t5, whisper, talk):
    return run(Interpreter("en", ["de", "fr", "en"], threads=1).stream(), in_steps(talk))


@pytest.fixture(scope="module")
def greeting(events, talk):
    """The first sentence, and the sample at which its word "to" starts."""
    words = {commit.text.strip(): commit.span[0] for commit in commits(events, "en")[:12]}
    return talk[: int((words["You"] - 0.3) * RATE)], int((words["to"] - 0.06) * RATE)


def test_the_talk_is_transcribed_once_and_translated_twice(events):
    assert error_rate(committed(events, "en"), DEMO_TEXT) < 0.05
    assert all(event.transcript == (event.language == "en") for event in events)
    assert re.search(r"250 Studenten aus 14 Ländern.*Aufmerksamkeit\.$", committed(events, "de"))
    assert re.search(r"250 étudiants.*attention\.$", committed(events, "fr"))
    assert {sentence_ends(events, code) for code in ("en", "de", "fr")} == {DEMO_TEXT.count(".")}


def test_commits_follow_the_speaker_closely(events):
    for code, most in (("en", 1.5), ("de", 3.0)):
        delays = [commit.read - commit.span[1] for commit in commits(events, code)]
        assert min(delays) >= 0
        assert np.mean(delays) < most


@pytest.mark.parametrize("seconds", [0.013, 100])
def test_pieces_of_any_size_lose_nothing(interpreter, talk, seconds):
    events = run(interpreter.stream(), in_steps(talk, seconds))
    assert error_rate(committed(events, "en"), DEMO_TEXT) < 0.06


HUM = 0.3 * np.sign(np.sin(np.arange(20 * RATE, dtype=np.float32) * 2 * np.pi * 100 / RATE))


@pytest.mark.parametrize("sound", [silence(20), noise(20), HUM, music(20)], ids=lambda _: "sound")
def test_what_is_not_speech_gives_no_text(interpreter, sound):
    assert run(interpreter.stream(), in_steps(sound)) == []


def test_a_short_utterance_gains_no_words(interpreter, talk):
    events = run(interpreter.stream(), [talk[-int(2.6 * RATE) : -int(1.75 * RATE)]])
    assert error_rate(committed(events, "en"), "thank you") == 0


def test_whisper_overrules_a_detector_that_is_fooled(interpreter, monkeypatch):
    monkeypatch.setattr("earspan.speech.activity._STARTS", 0)
    monkeypatch.setattr("earspan.speech.activity._STOPS", 0)
    assert run(interpreter.stream(), in_steps(music(2))) == []


def test_a_hesitation_ends_no_sentence(interpreter, greeting):
    speech, middle = greeting
    audio = np.concatenate([speech[:middle], silence(1.1), speech[middle:]])
    events = run(interpreter.stream(), in_steps(audio))
    assert sentence_ends(events, "en") == sentence_ends(events, "de") == 1
    assert error_rate(committed(events, "en"), DEMO_TEXT.split(".")[0]) == 0


@needs_shared_data
def test_faint_speech_is_amplified(interpreter):
    faint = np.concatenate(list(Media(str(SHARED_DATA / "speech" / "fleurs" / "en-004.ogg"))))
    assert np.abs(faint).max() < 0.004
    assert "about them as dinosaurs" in committed(run(interpreter.stream(), [faint]), "en")


def test_faint_speech_is_heard_after_loud_music(interpreter, talk):
    audio = np.concatenate([music(4), silence(0.5), talk[: 4 * RATE] / 150])
    assert "welcome to this" in committed(run(interpreter.stream(), in_steps(audio)), "en")


def test_a_far_quieter_speaker_is_heard_after_a_loud_one(interpreter, talk):
    both = np.concatenate([talk[: 8 * 16_000], talk[: 14 * 16_000] / 150])
    heard = committed(run(interpreter.stream(), in_steps(both)), "en")
    assert heard.count(" ".join(DEMO_TEXT.split()[5:9])) == 2


def test_a_long_pause_flushes_and_the_clock_stays_right(interpreter, greeting):
    speech, _ = greeting
    stream = interpreter.stream()
    first = [
        event
        for piece in in_steps(np.concatenate([speech, silence(2)]))
        for event in stream.feed(piece)
    ]
    assert committed(first, "en").endswith("talk.")
    assert sentence_ends(first, "de") == 1
    second = run(stream, in_steps(np.concatenate([silence(40), speech])))
    assert error_rate(committed(second, "en"), committed(first, "en")) == 0
    shift = commits(second, "en")[1].span[0] - commits(first, "en")[1].span[0]
    assert shift == pytest.approx(len(speech) / RATE + 42, abs=0.2)


def test_targets_change_and_one_failure_stops_no_other(interpreter, talk):
    class FailsInFrench:
        def safe_words(self, guess, progress):
            if any("ordinateur" in word.text for word in guess):
                raise RuntimeError("broken")
            return 0

    stream = interpreter.stream(policy=FailsInFrench())
    events = stream.feed(talk[: 2 * RATE])
    stream.targets = ["de", "fr"]
    events += run(stream, in_steps(talk[2 * RATE : 14 * RATE]))
    assert stream.targets == ["de"]
    assert str(stream.failures["fr"]) == "broken"
    assert "bienvenue" in committed(events, "fr")
    assert "Computer" in committed(events, "de")


@pytest.mark.parametrize(
    "samples",
    [np.zeros(9, np.int16), np.zeros((9, 2)), [np.nan], np.full(9, 3e4), "speech", b"\0\0"],
)
def test_wrong_samples_are_refused(interpreter, samples):
    with pytest.raises(InputError):
        interpreter.stream().feed(samples)


@needs_shared_data
def test_a_real_talk(interpreter):
    (clip,) = clips(SHARED_DATA, "acl6060")
    audio, transcript = clip.samples, clip.entry["transcript"]
    events = run(interpreter.stream(), in_steps(audio))
    assert error_rate(committed(events, "en"), transcript) < 0.2
    assert sentence_ends(events, "de") >= 10


@needs_shared_data
@pytest.mark.parametrize("code", ["ja", "zh"])
def test_scripts_without_spaces(whisper, code):
    (clip,) = clips(SHARED_DATA, "fleurs", code)
    audio, transcript = clip.samples, clip.entry["transcript"]
    events = run(Interpreter(code, [], threads=1).stream(), in_steps(audio))
    assert "\ufffd" not in committed(events)
    assert len({commit.read for commit in commits(events, code)}) > 2
    assert jiwer.cer(*(re.sub(r"\W", "", text) for text in (transcript, committed(events)))) < 0.5
