"""Seeded damage to files and messages, and a child process that has a cap on memory and time.

EARSPAN_FUZZ=20 makes every campaign twenty times as long.
"""

import os
import random
import runpy
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

import pytest

from earspan import EarspanError

LENGTH = int(os.environ.get("EARSPAN_FUZZ", "1"))
SPARE_BYTES, CASE_SECONDS, CAMPAIGN_SECONDS = 1_000_000_000, 10, 120 * LENGTH  # of CPU
needs_caps = pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux")
ODD_TEXTS = [
    "", " ", "\0", "\n", "\r", "\t", '"', "\\", "<", "&", "%s", "../x", "\ufeff", "\u200b",
    "\u202e", "\u0301", "\u2028", "\x85", "ß", "İ", "ﬁ", "²", "٣", "猫", "😀", "-1", "9" * 30,
    "x" * 400,
]  # fmt: skip
ODD_VALUES = [
    None, True, 0, 1, -1, 3, 7, 129, 10**6, 2**31, 2**64, -(2**40), 0.5, 1e300, float("nan"),
    float("inf"), [], {}, [[]], [0], [-1], [10**9], [[0, 99]], [[99, 0]], {"a": 1}, "\ud800",
    *ODD_TEXTS,
]  # fmt: skip


def seeded(count):
    return (random.Random(seed) for seed in range(count * LENGTH))


def damaged(data, chance, words=()):
    """With a few bytes changed, cut, moved or repeated, or with `words` put in."""
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        at = chance.randrange(len(data) + 1)
        span = slice(at, at + chance.choice([1, 1, 2, 4, 8, 40]))
        kind = chance.randrange(12 if words else 7)
        if kind < 2:
            data[span] = chance.randbytes(len(data[span]))
        elif kind == 2:
            data[span] = chance.choice([b"\0", b"\x7f", b"\xff"]) * len(data[span])
        elif kind == 3:
            del data[span if chance.random() < 0.8 else slice(at, None)]
        elif kind == 4:
            data[span] *= chance.choice([2, 3, 50, 1000])
        elif kind < 7:
            to = chance.randrange(len(data) + 1)
            data[to:to] = data[span]
        else:
            data[at:at] = chance.choice([*words, *words, *ODD_TEXTS]).encode()
    return bytes(data)


def altered(value, chance):
    """A JSON value with one part, at any depth, removed or replaced."""
    if not value or not isinstance(value, dict | list) or chance.random() < 0.03:
        if type(value) is int and chance.random() < 0.4:
            return chance.choice([value - 1, value + 1, value * 2, value // 2])
        return deepcopy(chance.choice(ODD_VALUES))
    value = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.15:
        del value[key]
    else:
        value[key] = altered(value[key], chance)
    return value


class _TooSlow(BaseException):
    """No reader catches it."""


class Outcomes(Counter):
    @contextmanager
    def case(self, label):
        """It must pass or be refused in one short line, within the caps."""
        signal.setitimer(signal.ITIMER_PROF, CASE_SECONDS)
        try:
            yield
            self["read"] += 1
        except EarspanError as error:
            self["refused"] += 1
            self.message = text = str(error)
            assert "\n" not in text and len(text) < 1500, (label, text[:2000])
            assert "MemoryError" not in text, label
        except BaseException as error:
            error.add_note(f"in the case {label!r:.3000}")
            raise
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    @contextmanager
    def refusal(self, cause):
        self.message = "it was read"
        with self.case(cause):
            yield
        assert cause in self.message, (cause, self.message)


@contextmanager
def memory_cap(pid):
    """The process may grow by `SPARE_BYTES`."""
    import resource

    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[0])
    size = pages * resource.getpagesize()
    before = resource.prlimit(pid, resource.RLIMIT_AS)
    resource.prlimit(pid, resource.RLIMIT_AS, (size + SPARE_BYTES, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_AS, before)


def capped(campaign, *arguments):
    """Runs `campaign(outcomes, *paths)` in a child. Counts the cases read and refused."""
    named = campaign.__code__.co_filename, campaign.__name__
    done = subprocess.run(
        [sys.executable, "-X", "faulthandler", __file__, *named, *arguments],
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"},
    )
    assert done.returncode == 0, done.stderr[-6000:]
    print(done.stdout, end="")
    return tuple(map(int, done.stdout.split()))


def _main(file, name, *paths):
    import resource

    def stop(*_):
        raise _TooSlow

    campaign, outcomes = runpy.run_path(file)[name], Outcomes()
    signal.signal(signal.SIGPROF, stop)
    resource.setrlimit(resource.RLIMIT_CPU, (CAMPAIGN_SECONDS, CAMPAIGN_SECONDS))
    with memory_cap(os.getpid()):
        campaign(outcomes, *map(Path, paths))
    print(outcomes["read"], outcomes["refused"])


if __name__ == "__main__":
    _main(*sys.argv[1:])
