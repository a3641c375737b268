"""The real command, in a process of its own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from commands import EARSPAN, PAIR, assert_refused, earspan, write_wav
from support import DEMO, EXAMPLE_POLICY, T5

HOUSE, HAUS = "The house is wonderful.", "Das Haus ist wunderbar."
pytestmark = pytest.mark.usefixtures("t5", "whisper")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def test_demo():
    code, output, _ = earspan("demo", "--fast")
    assert code == 0
    assert output.endswith("de: Vielen Dank für Ihre Aufmerksamkeit.\n")


def test_help_loads_no_engine_and_translating_loads_no_converter():
    def imported(*arguments):
        return earspan(*arguments, text=HOUSE, env={"PYTHONPROFILEIMPORTTIME": "1"})[2]

    assert not re.search(r"\| +(numpy|rich)\n", imported("--help"))
    assert not re.search(r"\| +(torch|onnx|huggingface_hub)\n", imported("translate", "-", *PAIR))


def test_translate_keeps_lines_and_their_ends(tmp_path):
    source, target = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_bytes(f"\ufeff{HOUSE}\r\n\r\n  {HOUSE} 😀".encode())
    assert earspan("translate", source, *PAIR, "-o", target) == (0, "", "")
    assert target.read_bytes().decode() == f"{HAUS}\r\n\r\n  {HAUS} 😀"
    assert earspan("translate", "-", *PAIR, text="😀\n", env={"LC_ALL": "C"}) == (0, "😀\n", "")
    assert earspan("translate", "-", *PAIR) == (0, "", "")


def test_a_failed_job_harms_no_file(tmp_path):
    source, target = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_bytes(b"12345\n" * 20_000 + b"caf\0\n")
    target.write_text("earlier work")
    assert_refused(earspan("translate", source, *PAIR, "-o", target), "is not text")
    assert_refused(earspan("translate", target, *PAIR, "-o", target), "is an input file")
    assert target.read_text() == "earlier work"
    assert sorted(tmp_path.iterdir()) == [source, target]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["translate", "-", "--from", "en", "--to", "xx"], "unknown language 'xx'"),
        (["translate", "-", "--from", "en", "--to", "haw"], "no default model"),
        (["translate", "missing.txt", *PAIR], "missing.txt: No such file"),
        (["translate", "-", "--from", "auto", "--to", "de"], "for recordings"),
        (["translate", "-", *PAIR, "--model", "./nowhere"], "not a folder or a hub name"),
        (["live", "missing.mp3", *PAIR], "No such file"),
        (["live", __file__, *PAIR], "cannot open"),
        (["live", "-", *PAIR, "--lag", "-1"], "above 0"),
        (["live", "-", *PAIR, "--policy", "best"], "unknown policy"),
        (["models", "remove", "nobody/nothing"], "not in the cache"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause):
    assert_refused(earspan(*arguments), cause)


def test_media_without_sound(tmp_path):
    with av.open(tmp_path / "mute.avi", "w") as container:
        stream = container.add_stream("mpeg4", rate=1, width=16, height=16)
        container.mux([*stream.encode(av.VideoFrame(16, 16, "yuv420p")), *stream.encode(None)])
    assert_refused(earspan("live", tmp_path / "mute.avi", *PAIR), "no audio track")
    empty = write_wav(tmp_path / "empty.wav", np.zeros(0))
    assert_refused(earspan("live", empty, *PAIR), "empty.wav")


def test_a_damaged_recording_is_heard_to_its_end(tmp_path, talk):
    path = tmp_path / "talk.mp3"
    with av.open(path, "w") as container:
        stream = container.add_stream("mp3", rate=16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(talk[None, :144_000], format="flt", layout="mono")
        frame.sample_rate = 16_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    data = path.read_bytes()
    path.write_bytes(data[:4000] + np.random.default_rng(0).bytes(2000) + data[6000:])
    result = earspan("live", path, *PAIR, "--fast")
    assert "translation" in result[1]
    assert_refused(result, "is damaged")


@pytest.mark.skipif(sys.platform != "linux" or Path("/dev/snd").exists(), reason="may have a mic")
def test_no_microphone():
    assert_refused(earspan("live", "mic", *PAIR), "microphone")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk():
    assert_refused(earspan("translate", "-", *PAIR, "-o", "/dev/full", text=HOUSE), "No space left")
    with Path("/dev/full").open("wb") as full:
        assert_refused(earspan("translate", "-", *PAIR, text=HOUSE, stdout=full), "No space left")


@pytest.fixture
def server(tmp_path):
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_a_failed_download(server, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for hub, cause in (
            (server, "no such model"),
            (f"http://127.0.0.1:{deaf.getsockname()[1]}", "check the connection"),
        ):
            env = {"HF_ENDPOINT": hub, "HF_HOME": str(tmp_path / "hub")}
            assert_refused(earspan("models", "fetch", "some/model", env=env), cause)


def test_models_are_fetched_listed_and_removed(marian):
    assert earspan("models", "fetch", marian)[0] == 0
    assert earspan("models", "fetch", *PAIR)[1] == f"{T5} is ready\n"
    assert str(marian) in earspan("models", "list")[1]
    assert earspan("models", "remove", marian)[0] == 0
    listed = earspan("models")[1]
    assert T5 in listed
    assert str(marian) not in listed


def test_live_plays_a_stereo_url_at_real_speed(server, tmp_path, talk):
    write_wav(tmp_path / "talk.wav", np.repeat(talk[:56_000], 6), rate=48_000, channels=2)
    start = time.monotonic()
    code, output, _ = earspan("live", f"{server}/talk.wav", *PAIR, "--format", "jsonl")
    assert time.monotonic() - start > 3.5
    events = [json.loads(line) for line in output.splitlines()]
    assert code == 0
    assert {event["type"] for event in events} == {"commit", "draft", "sentence_end"}
    assert any(event["language"] == "de" and "Morgen" in event.get("text", "") for event in events)


def test_live_text_from_a_pipe():
    _, output, _ = earspan("live", "-", "--from", "en", "--to", "de,fr", text=f"{HOUSE}\n")
    assert output == f"de: {HAUS}\nfr: La maison est merveilleuse.\n"


@posix_only
@pytest.mark.parametrize("source", [DEMO, "-"])
def test_ctrl_c_flushes(source):
    command = [*EARSPAN, "live", source, *PAIR, "--format", "jsonl"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, encoding="utf-8", **pipes) as process:
        process.stdin.write("The house is ")
        process.stdin.flush()
        while json.loads(process.stdout.readline())["language"] != "de":
            pass
        process.send_signal(signal.SIGINT)
        last = json.loads(process.stdout.readlines()[-1])
        assert process.wait() == 0
        # A loaded machine may fall behind, and a sentence that is cut off may be copied.
        assert re.fullmatch(r"(.*(falling behind|no faithful).*\n)*", process.stderr.read())
    assert (last["type"], last["language"]) == ("sentence_end", "de")


@contextmanager
def terminal(*arguments):
    """Gives a function that types keys, and waits until the screen has shown a pattern."""
    import pty
    import select

    ours, theirs = pty.openpty()
    screen = b""

    def press(keys, until):
        nonlocal screen
        os.write(ours, keys)
        while not re.search(until, screen):
            assert select.select([ours], [], [], 60)[0], screen
            screen += os.read(ours, 4096)

    env = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen([*EARSPAN, *arguments], stdin=theirs, stdout=theirs, env=env) as process:
        try:
            press(b"", b"de")
            yield press
            assert process.wait(60) == 0
        finally:
            process.kill()


@posix_only
def test_a_terminal_shows_a_dim_draft_as_one_types():
    with terminal("live", "-", *PAIR) as press:
        press(b"The housx\x7fe ", rb"\x1b\[2m[^\x1b]*Haus")
        press(b"is called `[bold]`.\x04", rb"Das Haus [^\r]*`\[bold\]`")


@posix_only
def test_a_terminal_strikes_out_what_a_repair_withdraws():
    with terminal("live", "-", *PAIR, "--policy", "wait-1", "--repair") as press:
        press(b"The ", b"Die")
        press(b"president visited ", rb"\x1b\[9;31mDie[^\x1b]*\x1b\[0mDer Pr")
        press(b"\x04", b"")


def test_eval_sweeps_and_rescores(tmp_path):
    (tmp_path / "a.en").write_text(f"{HOUSE}\nWe are going home now.\n")
    (tmp_path / "a.de").write_text(f"{HAUS}\nWir gehen jetzt nach Hause.\n")
    policies = ["--policy", "wait-1,3", "--policy", EXAMPLE_POLICY, "--lag", "2"]
    code, table, _ = earspan("eval", "a.en", *PAIR, *policies, "--baseline", "wait-3", cwd=tmp_path)
    (folder,) = tmp_path.glob("eval-*")
    assert code == 0
    assert table == (folder / "table.md").read_text(encoding="utf-8")
    assert "Against wait-3" in table
    results = json.loads((folder / "results.json").read_bytes())
    assert [one["scores"]["LAAL"] for one in results["systems"]][::2] == [4.5, 3]
    logs = sorted(folder.glob("*wait*/instances.log"))
    code, table, _ = earspan("eval", *logs, "--to", "de", "-o", tmp_path / "again")
    assert code == 0
    assert re.search(r"wait-3/instances.log \|.*\| +3.00 \|", table)
    assert_refused(earspan("eval", "a.en", *PAIR, "--lag", "2;4", cwd=tmp_path), "the lag")


def test_path_shows_and_draws_reads_and_writes(tmp_path):
    picture = tmp_path / "path.svg"
    code, shown, _ = earspan("path", "The $house$ is <b>.", *PAIR, "--policy=wait-2", "-o", picture)
    assert code == 0
    assert ["WRITE" in line for line in shown.splitlines()[:4]] == [False, True, True, True]
    assert {"$house$", "<b>."} <= set(ElementTree.parse(picture).getroot().itertext())


def test_live_reports_a_copied_sentence():
    german = "Wir haben gestern den ganzen Abend auf den Zug gewartet."
    arguments = ["live", "-", "--from", "en", "--to", "fr", "--format", "jsonl"]
    status, output, error = earspan(*arguments, text=f"Yes.\n{german}\n")
    events = [json.loads(line) for line in output.splitlines()]
    assert status == 0
    assert [event["text"].strip() for event in events if event.get("untranslated")] == [german]
    assert f"no faithful translation into fr; copied: {german}\n" in error
