"""Real commands on a real Ray cluster, whose workers are killed."""

import json
import socket
from contextlib import contextmanager

import pytest
from commands import PAIR, assert_refused, earspan, write_wav
from long_jobs import long_text, records, running, send, wait_until
from recordings import error_rate
from serving import Server, events_until, finish, typed
from support import DEMO_TEXT, SENTENCES, in_steps

from earspan.cluster.connection import connect
from earspan.errors import ClusterError
from earspan.speech.media import pcm16

pytestmark = pytest.mark.xdist_group("cluster")


@contextmanager
def nodes(head, count, **options):
    started = [head.add_node(**options) for _ in range(count)]
    try:
        yield started
    finally:
        for node in started:
            stop(node)


def stop(node):
    node.stdin.close()
    node.wait()


def test_a_bad_address_or_a_missing_ray_gets_one_line(tmp_path):
    def refusal(address, **options):
        return earspan("translate", "-", *PAIR, "--cluster", address, **options)

    for address in ("local", "auto", "", "ray://127.0.0.1:1", "127.0.0.1:99999"):
        with pytest.raises(ClusterError, match="no address"):
            connect(address)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert_refused(refusal(address), "cannot reach")
        (tmp_path / "ray.py").write_text("raise ImportError")
        assert_refused(refusal(address, cwd=tmp_path), r"\[cluster\]")


def test_ray_is_not_imported_without_the_flag(t5, tmp_path):
    (tmp_path / "ray.py").write_text("raise SystemExit(3)")
    assert earspan("translate", "-", *PAIR, text="Thank you.", cwd=tmp_path)[:2] == (
        0,
        "Vielen Dank.",
    )


def test_a_cluster_that_cannot_work_says_why(head, tmp_path):
    command = ["translate", "-", *PAIR, "--cluster", head.address]
    assert_refused(earspan(*command, "--device", "cuda"), "no node .* 1 CPU and 1 GPU")
    hidden = "import sys\nsys.modules['earspan'] = None"
    (tmp_path / "sitecustomize.py").write_text(hidden)
    with nodes(head, 1, environment={"PYTHONPATH": str(tmp_path)}):
        assert_refused(earspan(*command), "lacks Earspan")


def test_files_are_spread_and_a_killed_worker_costs_no_line(head, tmp_path, talk):
    (folder := tmp_path / "in").mkdir()
    (folder / "long.txt").write_text(text := long_text(2, 150_000))
    (folder / "short.txt").write_text("Thank the mayor.\n")
    (folder / "film.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nThank you.\n")
    (folder / "bad.srt").write_text("nothing")
    write_wav(folder / "talk.wav", talk[:56_000])
    (tmp_path / "terms.csv").write_text("mayor,Schulze\n")
    options = [*PAIR, "--glossary", "terms.csv"]
    spread = [*options, "--cluster", head.address]

    def results(name, options, meanwhile=lambda: None):
        with running("translate", "in", *options, "-o", f"{name}/", cwd=tmp_path) as process:
            meanwhile()
            error = process.communicate(timeout=400)[1]
        assert error.endswith("earspan: 1 of 5 files could not be translated\n")
        return {file.name: file.read_bytes() for file in (tmp_path / name).iterdir()}, error

    expected, output = results("here", options)[0], tmp_path / "out.txt"
    with nodes(head, 2) as (first, second):
        found, error = results("there", spread, lambda: head.kill_worker(first, busy=True))
        assert found == expected
        assert error.count("was lost") == 1
        with running("translate", "-", *spread, "-o", output, cwd=tmp_path) as process:
            send(process, text[:50_000])
            wait_until(lambda: records(output))
            stop(first)
            stop(second)
            error = process.communicate(text[50_000:], timeout=120)[1]
    assert process.returncode == 1
    assert "no worker is left" in error.splitlines()[-1]
    error = earspan("translate", "in/long.txt", *options, "-o", output, cwd=tmp_path)[2]
    assert "going on" in error
    assert output.read_bytes() == expected["long.de.txt"]


def test_rooms_go_on_at_another_worker_with_their_text_whole(head, tmp_path, talk):
    def workers():
        return server.get_metric("workers")

    words = " ".join(SENTENCES).split()
    pieces = [pcm16(piece) for piece in in_steps(talk, 0.5)]
    with (
        nodes(head, 1) as (first,),
        Server(tmp_path / "data", *PAIR, "--cluster", head.address) as server,
    ):
        spoken, written = server.room(), server.room()
        with (
            server.speaker(spoken) as speaker,
            server.speaker(written) as typist,
            server.listener(spoken, "language=en") as hearer,
            server.listener(written, "language=en") as reader,
        ):
            for piece in pieces[:21]:
                speaker.send(piece)
            for word in words[:24]:
                typist.send(typed(f"{word} "))
            events_until(hearer, "computer")
            events_until(reader, "Featherstonehaugh")
            with nodes(head, 1):
                wait_until(lambda: workers() == 2)
                head.kill_worker(first)
                stop(first)
                for piece in pieces[21:]:
                    speaker.send(piece)
                typist.send(typed(" ".join(words[24:])))
                finish(speaker)
                finish(typist)
                assert workers() == 1
        wait_until(lambda: workers() == 0)
        assert "no worker" in server.http.post("/api/rooms").json()["message"]
        assert server.transcript(written).splitlines() == SENTENCES
        german = server.transcript(written, language="de").splitlines()
        assert len(german) == len(SENTENCES)
        assert german[2].count("Kinder") == german[2].count("Garten") == 1
        assert error_rate([" ".join(server.transcript(spoken).split())], [DEMO_TEXT]) < 5
        sentences = json.loads(server.transcript(spoken, language="de", format="json"))["sentences"]
        assert len(sentences) == len(server.transcript(spoken).splitlines())
        assert sentences[-1]["end"] == pytest.approx(len(talk) / 16_000, abs=1.5)
        assert "Traceback" not in server.log.read_text()
