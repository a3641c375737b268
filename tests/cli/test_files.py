"""Several files, recordings, and what `live` keeps."""

import csv
import json
import os
import shutil
import signal
import subprocess
import time
import wave
from fractions import Fraction

import av
import numpy as np
import pysubs2
import pytest
from commands import EARSPAN, PAIR, assert_refused, earspan, write_wav
from recordings import at_16_khz, error_rate, written
from support import DEMO, DEMO_TEXT

from earspan import InputError
from earspan.files.naming import plan
from earspan.languages import LANGUAGES
from earspan.speech.media import mono_frame

pytestmark = pytest.mark.usefixtures("t5", "whisper")
CUE = "1\n00:00:01,000 --> 00:00:02,000\nThank you.\n"


def test_a_recording_becomes_subtitles_in_each_language(tmp_path):
    code, _, _ = earspan(
        "translate", DEMO, "--from", "en", "--to", "en,de", "-o", tmp_path / "a.vtt"
    )
    english, german = (pysubs2.load(tmp_path / f"a.{code}.vtt") for code in ("en", "de"))
    assert code == 0
    assert error_rate([" ".join(cue.plaintext for cue in english)], [DEMO_TEXT]) < 5
    assert german[-1].plaintext == "Vielen Dank für Ihre Aufmerksamkeit."
    assert german[-1].start == pytest.approx(english[-1].start, abs=600)


def test_a_folder_is_translated_once_and_a_bad_file_stops_no_other(tmp_path, talk):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "notes.en.txt").write_text("Thank you.\n")
    (tmp_path / "talk.srt").write_text(CUE)
    (tmp_path / "bad.srt").write_text("nothing")
    (tmp_path / "sub" / "notes.fr.txt").write_text("my own work")
    write_wav(tmp_path / "talk.wav", talk[:56_000])
    for _ in range(2):
        code, _, error = earspan("translate", tmp_path, "--from", "en", "--to", "de,fr")
        assert code == 1
        assert "bad.srt has no cue" in error
        assert len(list(tmp_path.rglob("*.*"))) == 10
    assert (tmp_path / "sub" / "notes.de.txt").read_text() == "Vielen Dank.\n"
    assert (tmp_path / "sub" / "notes.fr.txt").read_text() == "my own work"
    assert "Morgen" in (tmp_path / "talk.wav.de.srt").read_text(encoding="utf-8")


def test_no_input_is_ever_written_over(tmp_path):
    for name in ("a.srt", "a.de.srt"):
        (tmp_path / name).write_text(CUE)
    assert_refused(earspan("translate", "a.srt", *PAIR, "-o", "a.srt", cwd=tmp_path), "an input")
    assert_refused(
        earspan("translate", "a.srt", *PAIR, "-o", "a.xyz", cwd=tmp_path), "end its name"
    )
    assert_refused(earspan("live", DEMO, *PAIR, "-o", "a.srt", cwd=tmp_path), "exists already")
    earspan("translate", "a.srt", "a.de.srt", *PAIR, "--overwrite", cwd=tmp_path)
    assert (tmp_path / "a.srt").read_text() == (tmp_path / "a.de.srt").read_text() == CUE


def test_live_speaks_into_a_file(tmp_path, talk, interpreter):
    source, spoken = write_wav(tmp_path / "in.wav", talk[:56_000]), tmp_path / "out.wav"
    assert (
        earspan("live", source, "--from", "en", "--to", "en", "--fast", "--speak", "-o", spoken)[0]
        == 0
    )
    with wave.open(str(spoken)) as file:
        samples = np.frombuffer(file.readframes(10**7), "<i2") / np.float32(32768)
        samples = at_16_khz(samples, file.getframerate())
    assert not samples[:12_000].any()  # it lies where it would have been heard
    assert "morning" in written(interpreter.offline(), samples)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_stalled_machine_drops_no_audio_and_a_crash_no_text(tmp_path):
    shutil.copy(DEMO, tmp_path / "talk.ogg")
    command = [*EARSPAN, "live", "talk.ogg", *PAIR, "--format", "jsonl"]
    command += ["-o", "de.srt", "--transcript", "en.txt"]
    pipes, shown = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE), {"en": "", "de": ""}
    with subprocess.Popen(command, cwd=tmp_path, encoding="utf-8", **pipes) as process:
        for number, event in enumerate(map(json.loads, process.stdout)):
            shown[event["language"]] += event["text"] if event["type"] == "commit" else ""
            if not number:
                process.send_signal(signal.SIGSTOP)
                time.sleep(7)
                process.send_signal(signal.SIGCONT)
            if "Programm" in shown["de"]:
                process.kill()
                break
        assert "falling behind" in process.stderr.read()
    assert error_rate([shown["en"]], [DEMO_TEXT[: len(shown["en"])]]) < 15
    assert (tmp_path / "en.txt").read_text().replace("\n", " ").startswith(shown["en"])
    kept = " ".join(cue.plaintext for cue in pysubs2.load(tmp_path / "de.srt"))
    assert " ".join(kept.split()).startswith(shown["de"])


def test_the_track_in_the_spoken_language_keeps_its_times(tmp_path, talk):
    with av.open(tmp_path / "two.mkv", "w") as container:
        tracks = [container.add_stream("pcm_f32le", rate=16_000, layout="mono") for _ in range(2)]
        for track, language in zip(tracks, ("ger", "eng"), strict=True):
            track.metadata["language"] = language
        for track, samples, start in zip(tracks, (0 * talk, talk), (0, 80_000), strict=True):
            frame = mono_frame(samples[:56_000], 16_000)
            frame.pts, frame.time_base = start, Fraction(1, 16_000)
            container.mux([*track.encode(frame), *track.encode(None)])
    (tmp_path / "names.csv").write_text("Myra,Myra\n")
    arguments = ["two.mkv", "--from", "en", "--to", "en", "--glossary", "names.csv", "-o", "out/"]
    assert earspan("translate", *arguments, cwd=tmp_path)[0] == 0
    (cue,) = pysubs2.load(tmp_path / "out" / "two.en.srt")
    assert cue.start == pytest.approx(5500, abs=300)


@pytest.mark.parametrize(
    "command", [("translate", "-"), ("translate", DEMO), ("serve", "--port", "0", "--data", "data")]
)
def test_the_device_reaches_the_models(command, tmp_path):
    assert_refused(earspan(*command, *PAIR, "--device", "gpu", cwd=tmp_path), "give cpu, cuda")


def test_documents_are_neither_read_nor_replaced(tmp_path):
    for name in ("notes.txt", "sums.XLSX"):
        (tmp_path / name).write_text("Yes.")
    assert_refused(earspan("translate", "sums.XLSX", *PAIR, cwd=tmp_path), "save it as UTF-8 .txt")
    for option in ("-o", "--review"):
        done = earspan("translate", "notes.txt", *PAIR, option, "sums.XLSX", cwd=tmp_path)
        assert_refused(done, "another ending")
    assert (tmp_path / "sums.XLSX").read_text() == "Yes."


def test_no_language_is_dropped_however_they_are_listed(tmp_path):
    (tmp_path / "a.txt").write_text("Yes.")
    assert_refused(earspan("translate", "a.txt", *PAIR, "fr", cwd=tmp_path), "as in de,fr")
    assert earspan("translate", "a.txt", *PAIR, "--to", "fr", cwd=tmp_path)[0] == 0
    assert [(tmp_path / f"a.{code}.txt").read_text() for code in ("de", "fr")] == ["Ja.", "Oui."]


def test_an_edited_input_is_translated_again_unless_its_translation_was_edited(tmp_path):
    for name in ("a.txt", "b.txt", "c.txt", "menu.json"):
        (tmp_path / name).write_text("Yes.")
    code, _, error = earspan("translate", tmp_path, *PAIR)
    assert code == 0
    assert "menu.json is not a format that Earspan reads, and left out" in error
    (tmp_path / "b.de.txt").write_text("Jawohl.")
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("Thank you.")
    code, _, error = earspan("translate", tmp_path, *PAIR)
    assert code == 1
    assert "b.de.txt: stale" in error
    outputs = [(tmp_path / f"{name}.de.txt").read_text() for name in "abc"]
    assert outputs == ["Vielen Dank.", "Jawohl.", "Ja."]


@pytest.mark.parametrize("name", ["a.json", "a.po", "a.xlf", "a.HTML", "a.yml", "a.strings"])
def test_structured_files_are_refused(tmp_path, name):
    with pytest.raises(InputError, match=rf"{name} .* would corrupt"):
        plan([tmp_path / name], [LANGUAGES["en"]], [LANGUAGES["de"]], None, None)


def test_windows_encodings_and_markdown_code(tmp_path):
    code_block = "```\r\nthe house is old\r\n```\r\n"
    (tmp_path / "a.md").write_bytes(f"{code_block}The café is old.\r\n".encode("cp1252"))
    (tmp_path / "b.srt").write_bytes(CUE.encode("utf-16"))
    assert earspan("translate", "a.md", "b.srt", *PAIR, cwd=tmp_path)[0] == 0
    assert (tmp_path / "a.de.md").read_bytes().decode() == f"{code_block}Das Café ist alt.\r\n"
    assert (tmp_path / "b.de.srt").read_text() == CUE.replace("Thank you", "Vielen Dank") + "\n"


def test_lines_with_required_phrases_are_never_joined(tmp_path, translator):
    text = "We would like to tell you that we have sold the\nhouse by the river.\n"
    (tmp_path / "phrases.txt").write_bytes("\nGebäude\n".encode("cp1252"))
    options = ["--require-file", "phrases.txt"]
    first, second = earspan("translate", "-", *PAIR, *options, text=text, cwd=tmp_path)[
        1
    ].splitlines()
    assert first == translator.translate(text.splitlines()[0])
    assert "Gebäude" in second


def test_a_copied_sentence_is_reported_with_its_line(tmp_path):
    german = "Wir haben das Haus am Fluss im letzten Sommer verkauft, weil es zu klein war."
    text = f"We would like to tell you that we have sold the\nhouse by the river.\n\n{german}\n"
    (tmp_path / "a.txt").write_text(text)
    arguments = ["a.txt", "--from", "en", "--to", "fr", "--review", "review.csv"]
    code, output, error = earspan("translate", *arguments, cwd=tmp_path)
    assert (code, output.splitlines()[3]) == (0, german)
    assert error.startswith("earspan: a.txt, line 4 (fr): left untranslated: 'Wir haben")
    assert error.endswith("seems to be German, not English\n")
    _, row = csv.reader((tmp_path / "review.csv").read_text(encoding="utf-8-sig").splitlines())
    assert row[:5] == ["4", "", "", german, german]
