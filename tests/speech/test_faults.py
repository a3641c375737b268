"""Faults of other speech systems that no test of a feature covers. See docs/faults.md."""

import gc
import shutil
import sys
import threading
from pathlib import Path
from types import FunctionType, ModuleType

import av
import numpy as np
import onnxruntime
import pytest
from recordings import at_16_khz, clips, error_rate, written
from sounds import RATE
from support import DEMO_TEXT, SHARED_DATA, WHISPER, commits, in_steps, needs_shared_data, run

from earspan import Commit, InputError, Interpreter, SentenceEnd, Voice
from earspan.cli.speaking import Speaker
from earspan.models import hub
from earspan.models.protocol import Growing
from earspan.speech.media import Media, mono_frame
from earspan.speech.voices.outlets import WavFile

NEIGHBOURS = {
    "Australia": "Austria is a small country with high mountains.",
    "Slovenia": "The firm has an office in Slovakia.",
    "Danielle": "Ask Daniel about the plan.",
}


@pytest.fixture(scope="module")
def voice():
    return Voice("en", threads=1)


@pytest.fixture(scope="module")
def neighbours():
    """By a voice of their own, whose noise then depends on no other test."""
    onnxruntime.set_seed(0)
    own, speech = Voice("en", threads=1), {}
    for term, line in NEIGHBOURS.items():
        samples = [one.samples for one in own.stream().feed([Commit(line), SentenceEnd()])]
        speech[term] = np.pad(at_16_khz(np.concatenate(samples), own.rate_hz), 4000)
    return speech


def held_by(root):
    """All objects that can be reached from it, but for code and what that refers to."""
    found, waiting = {}, [root]
    while waiting:
        one = waiting.pop()
        if id(one) not in found and not isinstance(one, type | ModuleType | FunctionType):
            found[id(one)] = one
            waiting += gc.get_referents(one)
    return list(found.values())


def test_speech_without_a_pause_takes_bounded_work_and_memory(interpreter, talk):
    stream, sizes, windows = interpreter.stream(lag=5), [], []
    for _ in range(3):
        for piece in in_steps(talk[: 18 * RATE], 2):
            stream.feed(piece)
            held = held_by(stream)
            windows += [len(one.samples) / RATE for one in held if isinstance(one, Growing)]
            sizes.append(len(held))
    assert 10 < max(windows) < 18
    assert max(sizes[-9:]) < max(sizes[:-9]) + 200, sizes


def test_a_text_stream_keeps_nothing_of_earlier_sentences(translator):
    stream, sizes = translator.stream(), []
    for number in range(30):
        stream.feed(f"The house number {number} is wonderful. ")
        sizes.append(len(held_by(stream)))
    assert sizes[-1] < sizes[5] + 20, sizes


@needs_shared_data
@pytest.mark.parametrize(("code", "only_its_letters"), [("zh", "gb2312"), ("zh-TW", "big5")])
def test_chinese_comes_in_the_script_that_was_asked_for(whisper, code, only_its_letters):
    (clip,) = clips(SHARED_DATA, "fleurs", "zh")
    events = run(Interpreter(code, [], threads=1).stream(), in_steps(clip.samples))
    text = "".join(one.text for one in commits(events))
    assert len(text) > 15
    assert text.encode(only_its_letters, "ignore").decode(only_its_letters) == text


def test_a_whisper_without_alignment_heads_is_still_live(tmp_path, talk):
    left_out = shutil.ignore_patterns("generation_config.json")
    folder = shutil.copytree(hub.download(WHISPER), tmp_path / "tuned", ignore=left_out)
    stream = Interpreter("en", [], recognizer=folder, threads=1).stream()
    heard = commits(run(stream, in_steps(talk[: 9 * RATE])))
    assert (
        error_rate(["".join(one.text for one in heard)], [".".join(DEMO_TEXT.split(".")[:2])]) < 10
    )
    assert heard[0].read < 4


@pytest.mark.parametrize("mode", ["stream", "offline"])
@pytest.mark.parametrize("term", NEIGHBOURS)
def test_a_name_does_not_become_a_term_that_is_nearly_the_same(interpreter, neighbours, mode, term):
    stream = getattr(interpreter, mode)(glossary={term: None})
    assert term not in written(stream, neighbours[term])


def test_captions_do_not_wait_for_a_voice_that_is_stuck(voice, tmp_path):
    stuck, freed, spoken = threading.Event(), threading.Event(), []

    class Stuck(WavFile):
        def play(self, sound, now):
            stuck.set()
            assert freed.wait(60)
            spoken.append(sound.text)

    outlet = Stuck(tmp_path / "out.wav", voice.rate_hz)
    speaker = Speaker(voice.stream(), outlet, pytest.fail, timed=False)
    with speaker.running():
        for text in ("One.", " Two.", " Three."):
            speaker.add([Commit(text), SentenceEnd()])
            assert stuck.wait(60)
        assert not spoken
        freed.set()
    assert "".join(spoken).split() == ["One.", "Two.", "Three."]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_voice_keeps_to_its_threads(voice):
    before = set(Path("/proc/self/task").iterdir())
    own = Voice("en", threads=1)
    assert own.stream().feed([Commit("Good morning."), SentenceEnd()])
    assert set(Path("/proc/self/task").iterdir()) <= before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHello\n"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n"),
        ("a.txt", "Good morning, everybody.\n" * 40),
    ],
)
def test_text_given_as_a_recording_names_the_right_command(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="earspan translate"):
        Media(str(tmp_path / name))


def test_a_tag_that_is_not_utf_8_does_not_keep_a_recording_shut(tmp_path):
    file = tmp_path / "talk.wav"
    with av.open(file, "w") as container:
        container.metadata["title"] = "Cafe!"
        stream = container.add_stream("pcm_s16le", rate=RATE, layout="mono")
        container.mux(stream.encode(mono_frame(np.zeros(RATE, np.float32), RATE)))
    file.write_bytes(file.read_bytes().replace(b"Cafe!", "Café!".encode("latin-1")))
    assert sum(map(len, Media(str(file)))) == RATE
