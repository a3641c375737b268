"""A whole file, greedy and with a beam, on one thread and more, beside CTranslate2 at its best."""

from argparse import Namespace
from collections.abc import Iterator
from itertools import cycle

import limits
import lineup
import work
from corpora import Bitext, load_bitext
from launch import Launcher, Measurement
from peer_search import Search
from report import PEAK, Row, Table
from scoring import bleu
from text_jobs import BATCH_WARM_UP

DEV_SET = "newstest2013"


def batch(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    every = arguments.every or 1
    text = load_bitext(arguments.data, arguments.text_set, every)
    # Thinned alike, since the best size depends on how many lines there are to sort.
    dev = load_bitext(arguments.data, DEV_SET, every)
    search = Search(launcher, dev.sources, work.t5_tokens(), BATCH_WARM_UP)
    limit, with_peer = limits.arithmetic(), launcher.includes("ctranslate2")
    about = f"{text}. {limits.ARITHMETIC}: {limit / 1e9:.0f} billion a second. {work.COUNTED}"
    for beam, given in zip(arguments.beams, cycle(arguments.peer_batch or [None]), strict=False):
        size = given or (search.best_size(beam) if with_peer else None)
        for threads in arguments.threads:
            contenders = [lineup.earspan_batch(beam, threads)]
            if with_peer:
                contenders.append(search.best_setting(beam, size, threads).contender())
            measurements = launcher.measure(contenders, [text.sources], BATCH_WARM_UP)
            rows = [
                _row(m, measurements[0], text)
                | limits.arithmetic_share(m, text.sources, beam, limit)
                for m in measurements
            ]
            title = f"A file in batches: beam {beam}, {threads} thread{'s' * (threads > 1)}"
            yield Table(title, about, rows, measurements)
    about = f"Runs of lines of like length, from {dev.description}"
    yield Table("The search for CTranslate2's settings", about, search.trials)


def _row(own: Measurement, first: Measurement, text: Bitext) -> Row:
    compared = first.contender.name == "earspan"
    return {
        "System": own.contender.label,
        "Wall s": own.wall_seconds,
        "÷ Earspan's": own.wall_seconds / first.wall_seconds if compared else None,
        "CPU s": own.cpu_seconds,
        "BLEU": bleu(own.outputs[0], text.references),
        PEAK: own.peak_megabytes,
    }
