"""Runs the real command, in a process of its own."""

import os
import re
import subprocess
import sys
import wave

EARSPAN = [sys.executable, "-m", "earspan"]
PAIR = ["--from", "en", "--to", "de"]


def earspan(*arguments, text="", env=None, **options):
    done = subprocess.run(
        [*EARSPAN, *map(str, arguments)],
        input=text.encode(),
        env=os.environ | (env or {}),
        timeout=200,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )
    return done.returncode, (done.stdout or b"").decode(), done.stderr.decode()


def assert_refused(result, cause):
    code, _, error = result
    assert code == 1
    assert re.fullmatch(rf"earspan: .*{cause}.*\n", error), error


def write_wav(path, samples, rate=16_000, channels=1):
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return path
