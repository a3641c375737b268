import io
import json
import os
import shutil
import signal
from dataclasses import replace

import numpy as np
import pytest
from commands import PAIR, assert_refused, earspan, write_wav
from long_jobs import journal_of, long_text, records, running, send, wait_until
from support import SENTENCES

from earspan import Glossary
from earspan.files import job as jobs
from earspan.files import timed
from earspan.files.job import BLOCK_BYTES, Job, OwnWorker
from earspan.files.journal import Journal
from earspan.files.tasks import Recipe
from earspan.languages import find_language
from earspan.speech.media import Media

pytestmark = [
    pytest.mark.usefixtures("t5"),
    pytest.mark.skipif(os.name != "posix", reason="needs signals and file modes"),
]
GERMAN, RECIPE = find_language("de"), Recipe("en", threads=1)
LINES = [f"{sentence}\n" for sentence in SENTENCES[1:4]]


class Counting(OwnWorker):
    tasks = 0

    def map(self, tasks, progress):
        for done in super().map(tasks, progress):
            self.tasks += 1
            yield done


def unfinished(path, work, recipe=RECIPE):
    """Runs `work` with a job that fails at the very end. Gives its result and its tasks' number."""
    worker = Counting(recipe)
    with pytest.raises(KeyboardInterrupt), Journal(path) as journal:
        result = work(Job(worker, journal))
        raise KeyboardInterrupt
    return result, worker.tasks


def translating(lines=LINES, phrases=(), target=GERMAN):
    return lambda job: list(job.translate(target, lines, phrases, 0, lambda _: None))


@pytest.fixture
def journal(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "BLOCK_BYTES", 1)
    assert unfinished(tmp_path / "journal", translating())[1] == len(LINES)
    return tmp_path / "journal"


@pytest.mark.parametrize("stop", [signal.SIGINT, 9])
def test_a_stopped_job_goes_on_and_gives_the_same_bytes(tmp_path, stop):
    text, output = long_text(2, BLOCK_BYTES), tmp_path / "out.txt"
    (tmp_path / "in.txt").write_text(text)
    (tmp_path / "terms.csv").write_text("mayor,Xylograph\n")
    output.write_text("old")
    options = [*PAIR, "--threads", "1", "--glossary", "terms.csv", "--review", "forced.csv"]
    with running("translate", "-", *options, "-o", output, cwd=tmp_path) as process:
        send(process, text[:BLOCK_BYTES])
        wait_until(lambda: records(output))
        again = earspan("translate", "in.txt", *PAIR, "-o", output, cwd=tmp_path)
        assert_refused(again, "another run is writing")
        process.send_signal(stop)
        process.wait()
    assert output.read_text() == "old"
    assert not (tmp_path / "forced.csv").exists()
    assert not (journal_of(output).stat().st_mode | journal_of(output).parent.stat().st_mode) & 0o77
    code, _, error = earspan("translate", "in.txt", *options, "-o", output, cwd=tmp_path)
    assert (code, error) == (0, "earspan: going on where an earlier run stopped\n")
    assert len(list(tmp_path.iterdir())) == 4
    forced = (tmp_path / "forced.csv").read_bytes()
    whole = earspan("translate", "in.txt", *options, cwd=tmp_path)[1]
    assert (output.read_text(), forced) == (whole, (tmp_path / "forced.csv").read_bytes())
    assert forced.count(b"mayor,") == text.count("mayor")


def test_a_pipe_is_answered_before_it_ends():
    with running("translate", "-", *PAIR) as process:
        for _ in range(2):
            send(process, "Thank you.\n")
            assert process.stdout.readline() == "Vielen Dank.\n"


def test_only_the_lines_before_a_change_are_reused(journal):
    assert unfinished(journal, translating())[1] == 0
    changed = translating([LINES[0], f"Good morning. {LINES[1]}", LINES[2]])
    assert unfinished(journal, changed) == (changed(Job(OwnWorker(RECIPE))), 2)
    assert unfinished(journal, changed)[1] == 0
    assert unfinished(journal, translating(phrases=[["Danke"]]))[1] == 3


@pytest.mark.parametrize(
    "change",
    [
        {"beam": 2},
        {"method": "dba"},
        {"glossary": Glossary({"mayor": "Schulze"})},
        {"model": "google-t5/t5-small", "drafter": "google-t5/t5-small"},
    ],
)
def test_other_options_reuse_nothing(journal, change):
    assert unfinished(journal, translating(), replace(RECIPE, **change))[1] == len(LINES)


def test_another_target_or_a_changed_model_reuses_nothing(journal, marian, tmp_path):
    assert unfinished(journal, translating(target=find_language("fr")))[1] == len(LINES)
    folder = shutil.copytree(marian, tmp_path / "model")
    recipe, work = replace(RECIPE, model=str(folder)), translating(LINES[:1])
    assert [unfinished(journal, work, recipe)[1] for _ in range(2)] == [1, 0]
    os.utime(folder / "config.json", (0, 0))
    assert unfinished(journal, work, recipe)[1] == 1


@pytest.mark.parametrize(
    ("damage", "redone"),
    [
        (lambda kept: kept[:-1], 1),
        (lambda kept: kept[:-30] + bytes(100), 1),
        (lambda kept: kept.replace(b"Dank", b"Tank"), 3),
        (lambda kept: kept.replace(b"journal 1", b"journal 2"), 3),
    ],
)
def test_a_damaged_or_newer_journal_is_not_believed(journal, damage, redone):
    whole, _ = unfinished(journal, translating())
    journal.write_bytes(damage(journal.read_bytes()))
    assert unfinished(journal, translating()) == (whole, redone)
    assert unfinished(journal, translating()) == (whole, 0)


def test_a_link_in_place_of_the_work_folder_is_refused(tmp_path):
    journal_of(tmp_path / "out.txt").parent.symlink_to(tmp_path)
    assert_refused(earspan("translate", "-", *PAIR, "-o", tmp_path / "out.txt"), "not a folder of")


def test_a_recording_is_cut_in_pauses_and_goes_on_at_a_part(tmp_path, whisper, talk, monkeypatch):
    monkeypatch.setattr(timed, "PART_SECONDS", 6)
    greeting = np.concatenate([talk[:56_000], np.zeros(32_000, np.float32)])
    recording = write_wav(tmp_path / "talk.wav", np.tile(greeting, 2))

    def work(job):
        output = timed.Output(io.StringIO(), "json")
        timed.translate_recording(Media(str(recording)), job, {GERMAN: output}, lambda _: None)
        return output.file.getvalue()

    whole, parts = unfinished(journal := tmp_path / "journal", work)
    first, second = (one for one in json.loads(whole)["sentences"] if "Morgen" in one["text"])
    assert second["start"] - first["start"] == pytest.approx(5.5, abs=0.3)
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:2]))
    assert unfinished(journal, work) == (whole, parts - 1)
    assert parts > 1
