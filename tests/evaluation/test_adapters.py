"""The real SimulEval and simulstream run our streams, and get our scores."""

import csv
import json
import re
import subprocess
import sys

import pytest

from earspan.evaluation import Engine, Report, System, evaluate, load_speech, load_text

AGENTS = "earspan.evaluation.adapters.simuleval"
LATENCY = ["LAAL", "AL", "DAL", "AP"]


def harness(module, *arguments):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def simuleval(agent, source, target, out, *options):
    settings = ["--earspan-to", "de", "--earspan-threads", 1, "--latency-metrics", *LATENCY]
    files = ["--source", source, "--target", target, "--output", out]
    harness("simuleval.cli", "--agent-class", f"{AGENTS}.{agent}", *files, *settings, *options)
    (scores,) = csv.DictReader((out / "scores.tsv").read_text().splitlines(), delimiter="\t")
    return {name: float(value) for name, value in scores.items()}


def test_simuleval_on_text(t5, text, tmp_path):
    theirs = simuleval(
        "TextAgent", text, text.with_suffix(".de"), tmp_path / "out", "--earspan-lag", 3
    )
    report = evaluate(load_text(text, "en", "de"), [System(lag=3)], Engine(threads=1))
    (from_their_log,) = Report.from_logs([tmp_path / "out" / "instances.log"], "de").results
    for ours in (report.results[1], from_their_log):
        assert theirs == pytest.approx({name: ours.scores[name] for name in theirs}, abs=1e-3)

    report.save(tmp_path / "ours")
    (folder,) = (tmp_path / "ours").glob("01-*")
    printed = harness(
        "simuleval.cli", "--score-only", "--output", folder, "--latency-metrics", "LAAL"
    )
    assert list(map(float, printed.split()[-2:])) == pytest.approx([theirs["BLEU"], theirs["LAAL"]])


def test_simuleval_on_speech(manifest, tmp_path):
    entry = json.loads(manifest.read_text())
    audio = manifest.with_name(entry["audio"])
    reference = " ".join(one["references"]["de"] for one in entry.pop("segments"))
    clip = entry | {"audio": str(audio), "references": {"de": reference}}
    for name, line in (("wavs", audio), ("de", reference), ("clip.jsonl", json.dumps(clip))):
        (tmp_path / name).write_text(f"{line}\n", encoding="utf-8")
    files = tmp_path / "wavs", tmp_path / "de", tmp_path / "out"
    theirs = simuleval("SpeechAgent", *files, "--source-segment-size", 100)
    corpus = load_speech(tmp_path / "clip.jsonl", "en", "de")
    ours = evaluate(corpus, [System()], Engine(threads=1))["steady"].scores
    scaled = {name: ours[name] * (1000 if name.endswith("AL") else 1) for name in theirs}
    assert theirs == pytest.approx(scaled, abs=0.1)


def test_simulstream(manifest, tmp_path):
    entry = json.loads(manifest.read_text())
    config = {
        "type": "earspan.evaluation.adapters.simulstream.Processor",
        "speech_chunk_size": 0.5,
        "target_lang": "de",
        "threads": 1,
        "detokenizer_type": "simuleval",
        "latency_unit": "spm",
    }
    times = [
        {"wav": entry["audio"], "offset": one["start"], "duration": one["end"] - one["start"]}
        for one in entry["segments"]
    ]
    contents = {
        "config": json.dumps(config),
        "times": json.dumps(times),
        "wavs": str(manifest.with_name(entry["audio"])),
        "de": "\n".join(one["references"]["de"] for one in entry["segments"]),
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content + "\n", encoding="utf-8")
    config, times, wavs, references, log = (tmp_path / name for name in [*contents, "log"])
    harness(
        "simulstream.inference",
        *("--speech-processor-config", config, "--wav-list-file", wavs, "--metrics-log-file", log),
    )
    printed = harness(
        "simulstream.metrics.score_latency",
        *("--scorer", "stream_laal", "--eval-config", config, "--log-file", log),
        *("--reference", references, "--audio-definition", times),
    )
    engine = Engine(threads=1, chunk_seconds=0.5)
    ours = evaluate(load_speech(manifest, "en", "de"), [System()], engine)["steady"].scores
    theirs = float(re.search(r"ideal_latency=([\d.]+)", printed)[1])
    assert theirs == pytest.approx(ours["StreamLAAL"], abs=1e-3)
