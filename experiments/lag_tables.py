"""Rebuilds the tables and the plot of docs/quality.md.

python experiments/lag_tables.py DATA OUT [targets curves others endless speech]
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from earspan.evaluation.plots import plot_curves

# Each set's target language, and the one line in N that the targets and the curves take.
TEXTS = {
    "newstest2014.en-de": ("de", 5, 20),
    "newstest2014.en-fr": ("fr", 5, 30),
    "iwslt-tst2015.en-de": ("de", 3, 10),
}
CURVES = [
    "steady",
    "wait-2,4,6",
    "agreement",
    "attention-1,2,4",
    "confidence-0.4,0.9",
    "wait-if-diff:delta=2",
    "wait-if-worse",
    "segments-8",
]
OTHERS = [
    "wait-3:beam=4",
    "wait-3:tail_beam=4",
    "wait-4:catch_up=0.1",
    "retranslation:mask=0,2:bias=0,0.3",
]
TALK_LINES = 200


def evaluate(file: Path, out: Path, target: str, policies: list[str], *options: object) -> None:
    chosen = [part for policy in policies for part in ("--policy", policy)]
    arguments = [file, "--from", "en", "--to", target, "--out", out, *chosen, *options]
    subprocess.run([sys.executable, "-m", "earspan", "eval", *map(str, arguments)], check=True)


def targets(data: Path, out: Path) -> None:
    for name, (target, every, _) in TEXTS.items():
        options = ["--lag", "3,4", "--every", every]
        evaluate(data / "text" / f"{name}.en", out / name, target, ["steady"], *options)


def curves(data: Path, out: Path) -> None:
    for name, (target, _, every) in TEXTS.items():
        options = ["--lag", "2,3,4,5,6,7,8", "--every", every]
        evaluate(data / "text" / f"{name}.en", out / name, target, CURVES, *options)
    reports = [json.loads((out / name / "results.json").read_bytes()) for name in TEXTS]
    plot_curves(reports, out / "quality.png")


def others(data: Path, out: Path) -> None:
    file = data / "text" / "newstest2014.en-de.en"
    evaluate(file, out / "search", "de", ["wait-3", *OTHERS], "--every", 60, "--baseline", "wait-3")
    options = ["--lag", 3, "--repair", "--every", 30, "--baseline", "steady lag=3"]
    evaluate(file, out / "repairs", "de", ["steady", "wait-3"], *options)


def endless(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for code in ("en", "de"):
        lines = (data / "text" / f"iwslt-tst2015.en-de.{code}").read_bytes().split(b"\n")
        (out / f"talks.{code}").write_bytes(b"\n".join(lines[:TALK_LINES]))
    evaluate(out / "talks.en", out / "apart", "de", ["steady"], "--lag", 4)
    evaluate(out / "talks.en", out / "joined", "de", ["steady"], "--lag", 4, "--endless")


def speech(data: Path, out: Path) -> None:
    for name in ("mcif", "acl6060"):
        manifest = data / "speech" / name / "manifest.jsonl"
        evaluate(manifest, out / name, "de", ["steady"], "--lag", 2.5, "--threads", 2)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (targets, curves, others, endless, speech)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds text/ and speech/")
    parser.add_argument("out", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        parts[part](arguments.data, arguments.out / part)
