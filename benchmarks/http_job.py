"""Text over HTTP: what it adds to a call in Python, and what clients gain from sharing steps."""

import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from statistics import median

from corpora import load_bitext
from earspan import Translator
from launch import Launcher
from report import Row, Table
from serving import Client, served
from text_jobs import BATCH_WARM_UP, TIMING_EVERY

CLIENTS = (1, 16)


def http(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    if not launcher.includes("earspan"):
        return
    text = load_bitext(arguments.data, arguments.text_set, arguments.every or TIMING_EVERY)
    with served("--threads", "1") as server, server.client() as client:
        rows = list(_beside_python(client, text.sources))
    yield Table("HTTP", f"Medians, with one thread on both sides; {text.description}", rows)
    about = f"{text}, one in a request; the server has all cores"
    yield Table("HTTP clients at once", about, [_at_once(n, text.sources) for n in CLIENTS])


def _beside_python(client: Client, lines: list[str]) -> Iterator[Row]:
    translator = Translator("en", "de", threads=1)
    for name, orders in (("A sentence", [[line] for line in lines]), ("A list", [lines] * 3)):
        times = []
        for texts in orders:
            began = time.perf_counter()
            translator.translate_all(texts)
            between = time.perf_counter()
            client.translate(texts)
            times.append((1000 * (between - began), 1000 * (time.perf_counter() - between)))
        direct, remote = map(median, zip(*times, strict=True))
        more = median(after - before for before, after in times)
        yield {"Request": name, "Python ms": direct, "HTTP ms": remote, "Difference ms": more}


def _at_once(clients: int, lines: list[str]) -> Row:
    """Each client sends the next line as soon as it has its last answer."""
    unsent: SimpleQueue[str | None] = SimpleQueue()
    for line in [*lines, *[None] * clients]:
        unsent.put(line)

    def send(_: int) -> list[float]:
        waits = []
        with server.client() as client:
            for line in iter(unsent.get, None):
                sent = time.perf_counter()
                client.translate(line)
                waits.append(1000 * (time.perf_counter() - sent))
        return waits

    with served() as server, ThreadPoolExecutor(clients) as pool:
        with server.client() as client:
            client.translate(BATCH_WARM_UP)
        began = time.perf_counter()
        waits = [wait for own in pool.map(send, range(clients)) for wait in own]
        seconds = time.perf_counter() - began
    return {
        "Clients": str(clients),
        "Sentences a second": len(lines) / seconds,
        "Median wait ms": median(waits),
    }
