"""Texts of several blocks that take little time, and a way to stop a job in their middle."""

import subprocess
import time
from contextlib import contextmanager

from commands import EARSPAN
from support import SENTENCES


def long_text(blocks, block_bytes):
    """Each line is different. Numbers alone need no model, and nor does a repeated sentence."""
    lines = range(blocks * block_bytes // 1000)
    return "".join(f"{at}\t{SENTENCES[at % 5]}\t".ljust(999) + "\n" for at in lines)


def journal_of(output):
    return output.with_name(f".{output.name}.earspan") / "journal"


def records(output):
    try:
        return max(journal_of(output).read_bytes().count(b"\n") - 1, 0)
    except FileNotFoundError:
        return 0


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


@contextmanager
def running(*arguments, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*EARSPAN, *map(str, arguments)]
    with subprocess.Popen(command, encoding="utf-8", **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def send(process, text):
    process.stdin.write(text)
    process.stdin.flush()
