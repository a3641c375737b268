import shutil

import numpy as np
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recordings import at_16_khz, error_rate, written
from sounds import RATE, echo_of, noise, silence
from support import SENTENCES

from earspan import Commit, Draft, InputError, LanguageError, ModelError, Repair, SentenceEnd, Voice
from earspan.speech.voices.cancelling import EchoCanceller, probe

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="no espeak-ng")
LONG = SENTENCES[0]


@pytest.fixture(scope="module")
def voice():
    onnxruntime.set_seed(0)
    return Voice("en", "en_US-ljspeech-medium", threads=1)


def word_for_word(stream, text, queued=0.0):
    events = [*(Commit(" " + word) for word in text.split()), SentenceEnd()]
    return [stream.feed([event], queued) for event in events]


def seconds(sounds):
    return sum(sound.seconds for sound in sounds)


def test_it_speaks_one_word_behind_without_clicks_and_is_understood(voice, interpreter):
    first, second, *rest = word_for_word(voice.stream(), LONG)
    assert (first, [sound.text for sound in second]) == ([], [" The"])
    sounds = [sound for step in (second, *rest) for sound in step]
    assert all(sound.samples[0] == sound.samples[-1] == 0 for sound in sounds)
    # A word that ended a sentence would be drawn out.
    assert seconds(sounds) < 1.25 * seconds(voice.stream().feed([Commit(LONG), SentenceEnd()]))
    samples = at_16_khz(np.concatenate([sound.samples for sound in sounds]), voice.rate_hz)
    assert error_rate([written(interpreter.offline(), np.pad(samples, 4000))], [LONG]) < 16


def test_a_draft_is_lookahead_but_is_not_spoken(voice):
    stream = voice.stream()
    (sound,) = stream.feed([Commit("Good morning"), Draft(" everybody")])
    assert sound.text == "Good morning"
    assert (
        stream.feed([Commit(" 12", language="en"), Draft(" 500"), Commit("x y", language="de")])
        == []
    )


def test_a_backlog_makes_it_hurry(voice):
    events = [Commit(" We measured the speed."), SentenceEnd()]
    assert seconds(voice.stream().feed(events, 4.0)) < 0.75 * seconds(voice.stream().feed(events))


def test_a_repair_is_spoken_only_if_the_wrong_words_were(voice):
    def said(*events):
        stream = voice.stream()
        sounds = [sound for one in (*events, SentenceEnd()) for sound in stream.feed([one])]
        return "".join(sound.text for sound in sounds)

    assert said(Commit("Bush met"), Repair(" met", " attended")) == "Bush attended"
    late = said(Commit("Bush met with"), Repair(" met with", " attended"))
    assert late == "Bush met, I mean, attended"


def test_the_speakers_loudness_pace_and_pauses_carry_over(voice):
    def after(step, loudness, pause=0):
        times = [*(0.4 * at for at in range(60)), *(24 + step * at for at in range(12))]
        times.append(times[-1] + step + pause)
        heard = [
            Commit(" Wort", language="de", span=(at, at), loudness=loudness if at >= 24 else -25)
            for at in times
        ]
        own = Commit("Good afternoon.", language="en", span=(times[-2], times[-2]))
        samples = np.concatenate(
            [one.samples for one in voice.stream().feed([*heard, own, SentenceEnd()])]
        )
        spoken = np.trim_zeros(samples)
        return spoken.std(), len(spoken), len(samples) - len(spoken)

    level, length, pause = after(0.4, -25)
    assert after(0.4, -40)[0] < 0.6 * level
    assert after(0.2, -25)[1] < 0.93 * length
    assert after(0.4, -25, pause=1)[2] > 2 * pause


@settings(max_examples=15)
@given(
    st.lists(
        st.sampled_from([" [[h@'loU]]", " ", "…", " 7", " 猫", "\n", " <b>", "\0", " it", None]),
        max_size=6,
    )
)
def test_any_text_is_spoken_once(voice, pieces):
    stream = voice.stream()
    events = [SentenceEnd() if piece is None else Commit(piece) for piece in pieces]
    sounds = [sound for event in events for sound in stream.feed([event])] + stream.flush()
    given_letters, spoken = (
        [char for text in texts for char in text if char.isalnum()]
        for texts in (filter(None, pieces), (sound.text for sound in sounds))
    )
    assert spoken == given_letters
    assert all(one.samples.dtype == np.float32 and (abs(one.samples) <= 1).all() for one in sounds)


def test_brackets_do_not_turn_text_into_phonemes(voice):
    plain, marked = ([Commit(text), SentenceEnd()] for text in ("1234567", "[[1234567]]"))
    assert seconds(voice.stream().feed(marked)) > 0.8 * seconds(voice.stream().feed(plain))


@needs_espeak
def test_espeak_serves_where_piper_has_no_voice_or_when_asked():
    assert Voice("eo").name == "espeak-ng"
    steps = word_for_word(Voice("de", "espeak").stream(), "-v Das Haus am See ist wirklich schön.")
    assert any(steps[:-1])
    assert 1 < seconds(sound for step in steps for sound in step) < 5


def test_mistakes_are_named(voice, tmp_path):
    (tmp_path / "bad.onnx").write_text("no voice")
    for name in ("nobody", tmp_path / "bad.onnx"):
        with pytest.raises(ModelError, match="voice"):
            Voice("en", name)
    with pytest.raises(LanguageError, match="speaks English"):
        Voice("de", "en_US-ljspeech-medium")
    for arguments in ((["text"],), ([], -1)):
        with pytest.raises(InputError):
            voice.stream().feed(*arguments)


def test_our_voice_is_cancelled_and_the_speaker_is_not(talk):
    lead = probe(RATE)
    played = np.concatenate([lead, talk[10 * RATE :]])
    near = np.concatenate([silence(16), talk])[: len(played)]
    echo, canceller, cleaned = 0.5 * echo_of(played), EchoCanceller(), []
    canceller.played(silence(1))  # the loudspeaker starts first
    heard = near + echo + noise(40)[: len(near)] / 1000
    for at in range(0, len(heard), 400):
        canceller.played(played[at : at + 400])
        cleaned.append(canceller.cleaned(heard[at : at + 400]))
    left = (cleaned := np.concatenate(cleaned)) - near[: len(cleaned)]
    assert left[6 * RATE : 16 * RATE].std() < 0.1 * echo.std()
    assert left[16 * RATE :].std() < 0.15 * near[16 * RATE :].std()
