"""Streams that share their steps, and batches on several threads, get what they get alone."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import SENTENCES

from earspan import Interpreter, Translator
from earspan.decoding import admission
from earspan.models.cores import Cores, side_by_side, together

TEXTS = [f"{one} {other}" for one in ("Well,", "In 1990,", "But") for other in SENTENCES]


def queued(cores, works):
    """Each work's result or error. All wait for the core before the first gets it."""
    jobs = []

    def hold():
        for urgent, work in works:
            jobs.append(pool.submit(cores.run, work, urgent=urgent))
            while cores.waiting < len(jobs):
                time.sleep(0.001)

    with ThreadPoolExecutor(len(works)) as pool:
        cores.run(hold, urgent=True)
        return [job.exception() or job.result() for job in jobs]


def passes_in_steps(model, monkeypatch):
    sizes, run = [], model.decoder.run
    monkeypatch.setattr(model.decoder, "run", lambda many: sizes.append(len(many)) or run(many))
    return sizes


def test_live_streams_and_texts_share_steps_and_get_their_own_results(t5, translator, monkeypatch):
    french = Translator("en", "fr", threads=1)

    def live(stream, text):
        return [event for word in text.split() for event in stream.feed(word + " ")]

    works = [
        (True, lambda: live(translator.stream(), TEXTS[0])),
        (True, lambda: live(french.stream(lag=2, glossary={"railway": "voie"}), TEXTS[0])),
        (True, lambda: translator.translate(TEXTS[2], beam=3)),
        (False, lambda: french.translate_all(TEXTS[:4])),
    ]
    alone, sizes = [work() for _, work in works], passes_in_steps(t5, monkeypatch)
    assert queued(Cores(1), works) == alone
    assert max(sizes) >= 3


def test_a_talks_languages_share_steps(t5, whisper, talk, monkeypatch):
    def heard():
        stream = Interpreter("en", ["de", "fr", "ro"], threads=1).stream()
        return stream.feed(talk[:64_000]) + stream.finish()

    alone, sizes = heard(), passes_in_steps(t5, monkeypatch)
    assert Cores(1).run(heard) == alone
    assert max(sizes) == 3


def test_urgent_work_does_not_wait_for_other_work():
    cores = Cores(1)
    with ThreadPoolExecutor(1) as pool:
        assert cores.run(lambda: pool.submit(cores.run, lambda: 7, urgent=True).result(60)) == 7


def test_a_failing_step_fails_no_other():
    def doubled(items):
        return [[2 * one for one in item] for item in items]

    works = [(True, lambda item=item: together(doubled, item)) for item in ([1], [None], [3])]
    first, failed, last = queued(Cores(1), works)
    assert (first, type(failed), last) == ([2], TypeError, [6])


def test_urgent_work_goes_first():
    order = []
    queued(Cores(1), [(one, lambda one=one: order.append(one)) for one in (False, True, True)])
    assert order == [True, True, False]


def test_an_error_stops_the_other_threads():
    started = threading.Event()

    def work(item):
        if item == "bad":
            started.wait()
            raise KeyError
        while True:
            started.set()
            together(list, item)

    with pytest.raises(KeyError):
        side_by_side(work, ["endless", "bad"], 2)


@pytest.mark.parametrize("beam", [1, 3])
def test_refilled_batches_on_two_threads_equal_single_sentences(translator, monkeypatch, beam):
    alone = [translator.translate(text, beam=beam) for text in TEXTS]
    monkeypatch.setattr(admission, "_MOST_ROWS", 4 * beam)
    assert Translator("en", "de", threads=2).translate_all(TEXTS, beam=beam) == alone


FORK_PROGRAM = """
import multiprocessing, sys
from earspan import Translator
from earspan.models.cores import Cores, abreast

def translate(text):
    works = [lambda: translator.translate(text)] * 2
    return translator.translate(text), Cores(2).run(lambda: abreast(works))

translator = Translator("en", "de", threads=2)
expected = translate(sys.argv[1])
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(translate, [sys.argv[1]]).get(120) == expected
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_translates_as_its_parent(t5):
    # The sentence has enough tokens for the encoder to use a helper thread.
    command = [sys.executable, "-c", FORK_PROGRAM, f"Well, {SENTENCES[2]}"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
