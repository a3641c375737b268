"""Measure Earspan beside its peers, and print Markdown tables."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import limits
import lineup
import report
import term_jobs
import text_jobs
from batch_job import batch
from cluster_job import cluster
from contenders.batch_size import BatchSize
from http_job import http
from launch import HERE, Launcher
from paths.job import FEATURES, paths
from server_job import listeners, rooms
from speech_job import live_speech, subtitles
from startup_job import startup
from training_job import training

JOBS = {
    "limits": limits.limits,
    "sentences": text_jobs.sentences,
    "batch": batch,
    "quality": text_jobs.quality,
    "live-text": text_jobs.live_text,
    "live-speech": live_speech,
    "subtitles": subtitles,
    "paths": paths,
    "http": http,
    "listeners": listeners,
    "rooms": rooms,
    "cluster": cluster,
    "startup": startup,
    "terms": term_jobs.terms,
    "phrases": term_jobs.phrases,
    "large-glossary": term_jobs.large_glossary,
    "training": training,
}
GROUPS = {"server": ["http", "listeners", "rooms"]}


def _names(text: str) -> list[str]:
    return text.split(",")


def _counts(text: str) -> list[int]:
    if min(counts := list(map(int, _names(text)))) < 1:
        raise argparse.ArgumentTypeError("each must be at least 1")
    return counts


def _batch_sizes(text: str) -> list[BatchSize]:
    return list(map(BatchSize.parse, _names(text)))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    groups = "; ".join(f"{name} is {', '.join(jobs)}" for name, jobs in GROUPS.items())
    add("jobs", nargs="*", help=f"any of {', '.join(JOBS)} (default: all); {groups}")
    add("--data", type=Path, required=True, metavar="DIR", help="holds text/, speech/ and so on")
    add(
        "--peers-python",
        type=Path,
        default=sys.executable,
        metavar="PATH",
        help="a Python that has benchmarks/requirements.txt installed (default: this one)",
    )
    add(
        "--only",
        type=_names,
        default=[],
        metavar="A,B",
        help=f"measure only these, of {', '.join(lineup.NAMES)}",
    )
    add(
        "--baselines",
        type=_names,
        default="DBA,Grid",
        metavar="A,B",
        help="the constrained searches in terms and phrases, or none (default: %(default)s)",
    )
    add("--text-set", default="newstest2014", metavar="NAME", help="default: %(default)s")
    add(
        "--every",
        type=int,
        metavar="N",
        help=f"take one line in N (default: {text_jobs.TIMING_EVERY}; "
        f"{text_jobs.LIVE_EVERY} for live-text; 1 for batch, cluster, quality and terms)",
    )
    add("--beams", type=_counts, default="1,4", metavar="N,N", help="for batch (%(default)s)")
    add("--threads", type=_counts, default="1,2", metavar="N,N", help="for batch (%(default)s)")
    add(
        "--peer-batch",
        type=_batch_sizes,
        metavar="N,Nt",
        help="CTranslate2's batch size for each beam, in lines (64) or tokens (2048t) "
        "(default: search for the best)",
    )
    add(
        "--speech-sets",
        type=_names,
        default="mcif,librispeech",
        metavar="A,B",
        help="default: %(default)s",
    )
    add(
        "--speech-seconds",
        type=float,
        metavar="N",
        help="cut each recording at the last segment end within N seconds; "
        "in rooms and listeners, speak for N seconds",
    )
    add(
        "--rooms",
        type=_counts,
        default="8,12,16,24",
        metavar="N,N",
        help="to try in turn, while they hold (default: %(default)s)",
    )
    add(
        "--features",
        type=_names,
        default=list(FEATURES),
        metavar="A,B",
        help=f"for paths, of {', '.join(FEATURES)} (default: all)",
    )
    add("--scale", type=float, default=1, metavar="X", help="multiplies the usual sizes in paths")
    arguments = parser.parse_intermixed_args()
    arguments.jobs = [job for name in arguments.jobs or JOBS for job in GROUPS.get(name, [name])]
    choices = (arguments.jobs, JOBS), (arguments.only, lineup.NAMES), (arguments.features, FEATURES)
    if unknown := [name for given, known in choices for name in given if name not in known]:
        parser.error(f"unknown job, contender or feature: {', '.join(unknown)} (see --help)")
    if not arguments.scale > 0:
        parser.error("--scale must be above 0")
    if arguments.every is not None and arguments.every < 1:
        parser.error("--every must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    launcher = Launcher(arguments.peers_python, arguments.only)
    results = HERE / "results" / time.strftime("%Y%m%d-%H%M%S.json")
    tables = []
    print(report.machine(), flush=True)
    for job in arguments.jobs:
        for table in JOBS[job](launcher, arguments):
            if table.rows:
                print(f"\n{table.markdown()}", flush=True)
                tables.append(table)
                report.save(tables, results)  # now, so that a later failure loses nothing
    if tables:
        print(f"Figures and outputs are in {results}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
