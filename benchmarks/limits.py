"""The machine's measured limits, and each system's share of them."""

from argparse import Namespace
from collections.abc import Iterator

import lineup
import work
from launch import Launcher, Measurement, probe
from report import Row, Table

SHARE = "% of the limit"
ARITHMETIC = "A core's limit is that of its fastest int8 vector instruction, on registers alone"
BANDWIDTH = (
    "A system's limit is how fast a core reads as many bytes as its decoder step does, again and "
    "again, so a smaller step that stays in the cache has a higher limit"
)


def arithmetic() -> float:
    return probe(lineup.ARITHMETIC, None)


def arithmetic_share(measured: Measurement, sources: list[str], beam: int, limit: float) -> Row:
    done = work.weights_of(measured.contender).multiply_adds(sources, measured.outputs[0], beam)
    rate = done / (measured.contender.threads * measured.wall_seconds)
    return {"Billion multiply-adds a core's s": rate / 1e9, SHARE: 100 * rate / limit}


def bandwidth_shares(measurements: list[Measurement], sources: list[str]) -> Iterator[Row]:
    all_weights = [work.weights_of(measured.contender) for measured in measurements]
    fastest = {weights: probe(lineup.BANDWIDTH, weights.step) for weights in set(all_weights)}
    for measured, weights in zip(measurements, all_weights, strict=True):
        rate = weights.bytes_read(sources, measured.outputs) / measured.cpu_seconds
        yield {
            "MB a step": weights.step / 1e6,
            "GB read a s": rate / 1e9,
            SHARE: 100 * rate / fastest[weights],
        }


def limits(_launcher: Launcher, _arguments: Namespace) -> Iterator[Table]:
    found = {"int8 multiply-adds": arithmetic()}
    for owner, weights in (("Earspan's", work.converted()), ("a peer's", work.published())):
        name = f"Bytes read, of {owner} {weights.step / 1e6:.0f} MB a step"
        found[name] = probe(lineup.BANDWIDTH, weights.step)
    rows: list[Row] = [{"Limit": name, "Billions a second": n / 1e9} for name, n in found.items()]
    yield Table("The machine's limits", f"{ARITHMETIC}. {BANDWIDTH}", rows)
