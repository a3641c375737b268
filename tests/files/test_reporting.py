"""Copied sentences and skipped terms reach notices, the review list, journals and JSON."""

import csv
import io
import json
from types import SimpleNamespace

from earspan import Commit, SentenceEnd
from earspan.files.copy_notices import CopyNotices
from earspan.files.job import Job, OwnWorker
from earspan.files.journal import Journal
from earspan.files.review import Review
from earspan.files.tasks import Recipe, Result, Texts
from earspan.files.text_job import TranslatedText
from earspan.files.transcripts import Layout, Sentences
from earspan.languages import LANGUAGES
from earspan.text.translation import CopiedSentence, Forced, SkippedTerm, Translation

ENGLISH, GERMAN = LANGUAGES["en"], LANGUAGES["de"]
SOURCE = "We plan a car.\n=Guten Tag.\n"
TRANSLATION = Translation(
    "Wir planen einen Wagen.\n=Guten Tag.\n",
    (Forced("car", "Wagen", 0),),
    (SkippedTerm("plan", "used as a verb", 0),),
    (CopiedSentence("=Guten Tag.", 1, "de"),),
)


def test_the_review_has_a_row_for_each_skipped_term_and_copied_sentence():
    file = io.StringIO()
    Review(file, ENGLISH).add(TranslatedText(7, SOURCE, TRANSLATION))
    header, forced, skipped, copied = csv.reader(file.getvalue()[1:].splitlines())
    assert header == ["line", "term", "rendering", "source", "translation", "note"]
    assert forced == ["7", "car", "Wagen", "We plan a car.", "Wir planen einen Wagen.", "forced"]
    assert (skipped[:3], skipped[5]) == (["7", "plan", ""], "not enforced: used as a verb")
    assert copied[:5] == ["8", "", "", "'=Guten Tag.", "'=Guten Tag."]
    assert copied[5] == "left untranslated: '=Guten Tag.' seems to be German, not English"


def test_notices_are_bounded_and_escape_control_characters(caplog):
    notices = CopyNotices("a.txt", ENGLISH, GERMAN)
    for line_number in range(1, 3001):
        notices.add(f"line {line_number}", CopiedSentence("\x1b[2J" + "word " * 100))
    notices.log_total()
    assert len(caplog.messages) == 21
    assert caplog.messages[19].startswith("a.txt, line 20 (de): left untranslated")
    assert "3,000 sentences" in caplog.messages[20]
    assert all(len(message) < 200 and message.isprintable() for message in caplog.messages)


def resume_from_record(path, task, content):
    worker = OwnWorker(Recipe("en", threads=1))
    with Journal(path) as journal:
        journal.add(task, Result(worker.stamp(task), content))
        saved_bytes = path.read_bytes()
    path.write_bytes(saved_bytes)
    with Journal(path) as journal:
        blocks = Job(worker, journal).translate(GERMAN, task.texts, (), 0, lambda _: None)
        return [translation for block in blocks for _, translation in block]


def test_a_journal_keeps_the_reports_and_reads_records_without_them(tmp_path, t5):
    task = Texts(GERMAN, [SOURCE], [[]], len(SOURCE))
    translator = SimpleNamespace(review=lambda *_, **__: [TRANSLATION])
    engine = SimpleNamespace(recipe=Recipe("en"), translator=lambda _: translator)
    assert resume_from_record(tmp_path / "new", task, task.run(engine, None)) == [TRANSLATION]
    assert resume_from_record(tmp_path / "old", task, [["Alt.", [["car", "Wagen", 0]]]]) == [
        Translation("Alt.", TRANSLATION.forced)
    ]


def test_transcript_json_marks_only_untranslated_sentences():
    end = SentenceEnd(language="de")
    events = [Commit("Ja.", language="de"), end]
    events += [Commit(" No.", language="de", untranslated=True), end]
    text = Layout("json", GERMAN).whole(Sentences("de").add(events))
    assert [item.get("untranslated") for item in json.loads(text)["sentences"]] == [None, True]
