import io
import json
from itertools import pairwise

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earspan import Commit, InputError, Repair, SentenceEnd
from earspan.files.cues import Cutter, Passage, limits_of
from earspan.files.dialogue import translated
from earspan.files.job import Job, OwnWorker
from earspan.files.subtitles import TAG, Subtitle, Subtitles, read_subtitles
from earspan.files.tasks import Recipe
from earspan.files.timed import Output, translate_subtitles
from earspan.files.transcripts import Keeper, Layout, Sentences
from earspan.languages import find_language
from earspan.text.translation import CopiedSentence, Translation

ENGLISH, GERMAN = find_language("en"), find_language("de")
SRT = """1
00:00:01,000 --> 00:00:03,000
{\\an8}<i>The committee will publish</i>
<i>its final report...</i>

2
00:00:03,100 --> 00:00:06,000
...next spring. Where is the <b>mayor</b>?

3
00:00:07,000 --> 00:00:09,000
- Thank you.
- 1984

"""
VTT = """WEBVTT - a talk

STYLE
::cue { color: red }

intro
00:00:01.000 --> 00:00:03.000 line:0
<v Anna>Is 3 &lt; 5?

NOTE The house is wonderful.

00:00:04.000 --> 00:00:05.000
<c.loud>Thank you.</c>

"""


def copy_texts(texts):
    return list(map(Translation, texts))


@pytest.fixture
def translate(translator, tmp_path):
    def work(text, name="in.srt", kind=None):
        (tmp_path / name).write_bytes(text.encode())
        output = Output(io.StringIO(), kind or name[-3:])
        subtitles, job = read_subtitles(tmp_path / name), Job(OwnWorker(Recipe("en", threads=1)))
        translate_subtitles(subtitles, (ENGLISH, GERMAN), job, output, lambda _: None)
        return output.file.getvalue()

    return work


def test_a_sentence_is_translated_across_its_cues(translate):
    first, second, third = pysubs2.SSAFile.from_string(result := translate(SRT))
    assert [(one.start, one.end) for one in (first, second)] == [(1000, 3000), (3100, 6000)]
    assert "veröffentlichen." in second.text  # the verb has moved to the sentence's end
    assert "\n{\\an8}<i>Der Aus" in result
    assert "</i>\n\n2\n" in result
    assert "<b>Bürgermeister</b>?" in result
    assert third.plaintext == "- Vielen Dank.\n- 1984"


def test_webvtt_keeps_all_but_its_words(translate):
    expected = VTT.replace("Is 3", "Ist 3").replace("Thank you", "Vielen Dank")
    assert translate(VTT, "in.vtt") == expected
    assert translate(VTT, "in.vtt", "srt").startswith(
        "1\n00:00:01,000 --> 00:00:03,000\nAnna: Ist 3 < 5?\n"
    )
    assert json.loads(translate(VTT, "in.vtt", "json"))["sentences"][1]["text"] == "Vielen Dank."


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SRT.replace("\n", "\r\n"),
        SRT.replace("\n", "\r"),
        SRT.replace("\n", " \n\n"),
        SRT.replace("\n\n", "\n"),
        "\n\n" + SRT.rstrip(),
        SRT.replace(",", ".").replace(" --> ", "-->").replace("00:00:", "0:00:"),
    ],
)
def test_a_file_as_people_save_it(translate, saved):
    assert translate(saved) == translate(SRT)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1\n00:00:01,000 --> 00:0o:06\nYes.", "line 2: cannot read these times"),
        ("Just some text.", "has no cue"),
        (SRT + "x" * 6000, "over 5,000 characters"),
    ],
)
def test_a_broken_file_is_refused(translate, text, cause):
    with pytest.raises(InputError, match=cause):
        translate(text)


PARTS = st.sampled_from(
    ["word", "Yes.", "<i>", "</i>", "-", "♪", "...", "[x]", "1", "<", "猫", "&"]
)


@given(
    st.lists(
        st.lists(st.lists(PARTS, min_size=1, max_size=9).map(" ".join), max_size=3), max_size=4
    )
)
def test_no_cue_loses_its_tags_or_its_words(cues):
    given_cues = [Subtitle(at, at + 0.9, lines=lines) for at, lines in enumerate(cues)]
    result = translated(Subtitles(False, "", given_cues), ENGLISH, GERMAN, copy_texts)
    for before, after in zip(given_cues, result.cues, strict=True):
        old, new = " ".join(before.lines), " ".join(after.lines)
        assert new.count("<i>") - new.count("</i>") == old.count("<i>") - old.count("</i>")
        assert TAG.sub("", new).strip() or not TAG.sub("", old).strip()
    assert sum(" ".join(one.lines).count("word") for one in result.cues) >= str(cues).count("word")


@given(
    st.sampled_from(["de", "zh"]),
    st.lists(st.tuples(st.lists(st.integers(1, 12), min_size=1, max_size=60), st.floats(0.1, 3))),
)
def test_cues_keep_to_the_limits(code, sentences):
    language, time, cues, texts = find_language(code), 0.0, [], []
    cutter, letter = Cutter(language), "字" if code == "zh" else "x"
    for sizes, pace in sentences:
        texts.append(text := language.space.join(letter * size for size in sizes))
        start, time = time, time + pace * len(sizes)
        cues += cutter.cues(Passage(text, [0, len(text)], [start, time]), time)
    assert "".join(line for cue in cues for line in cue.lines).count(letter) == str(texts).count(
        letter
    )
    assert all(later.start - cue.end >= 2 / 24 for cue, later in pairwise(cues))
    for cue in cues:
        assert 5 / 6 <= cue.end - cue.start <= 7
        assert len(cue.lines) <= 2
        assert max(map(len, cue.lines)) <= limits_of(language).width


def test_a_cue_stays_to_be_read_where_there_is_room():
    (cue,) = Cutter(GERMAN).cues(Passage("x" * 34, [0, 34], [1, 2]), 60)
    assert cue.end - cue.start >= 34 / 17


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_spoken_text_never_becomes_markup(kind):
    text = Layout(kind, GERMAN).add(Passage("a <b> --> {\\an8} &", [0, 9], [0, 1]))
    assert text.count("-->") == 1
    assert "<b>" not in text


@pytest.mark.parametrize("kind", ["srt", "vtt", "txt", "json"])
def test_a_kept_file_is_whole_after_every_commit(tmp_path, kind):
    path = tmp_path / f"talk.{kind}"
    keeper = Keeper(path, Layout(kind, GERMAN), Sentences("de"))

    def text_after(event):
        keeper.add([event, Commit("other", language="en")])
        text = path.read_text(encoding="utf-8")
        if kind == "json":
            return [one["text"] for one in json.loads(text)["sentences"]]
        return text.splitlines() if kind == "txt" else [one.text for one in pysubs2.load(path)]

    assert text_after(Commit("Schöne Nachmittage", language="de")) == ["Schöne Nachmittage"]
    assert text_after(Repair(" Nachmittage", " Tage", language="de")) == ["Schöne Tage"]
    assert text_after(SentenceEnd(language="de")) == ["Schöne Tage"]
    assert text_after(Commit(" Ja", language="de", span=(5, 6))) == ["Schöne Tage", "Ja"]
    keeper.close()


def cues_of(*texts, step=2):
    return "".join(
        f"00:00:{step * at:02},000 --> 00:00:{step * at + 2:02},000\n{text}\n\n"
        for at, text in enumerate(texts)
    )


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (cues_of("Paris, 1944", "We need water."), ["Paris, 1944", "Wir brauchen Wasser."]),
        (cues_of("Good morning", "{\\an8}Police", step=0), ["Morgen", "Polizei"]),
        (cues_of("JOHN: Good morning\nMARY: Thank you."), ["Morgen\nMARY: Vielen Dank."]),
        (cues_of("WE HAVE TO FIND THE NASA CHILDREN."), ["die Kinder der NASA"]),
    ],
)
def test_titles_signs_speakers_and_capitals(translate, cues, expected):
    result = pysubs2.SSAFile.from_string(translate(cues))
    assert all(text in cue.plaintext for text, cue in zip(expected, result, strict=True))


def test_rolling_captions_are_translated_once(translate):
    rolling = (
        "WEBVTT\nLanguage: en\n\n00:00.000 --> 00:02.000\n \nwe<00:00.400><c> have</c> a dog\n\n"
        "00:02.000 --> 00:02.010\nwe have a dog\n \n\n"
        "00:02.010 --> 00:04.000\nwe have a dog\nand<00:02.400><c> a</c> cat\n"
    )
    result = translate(rolling, "in.vtt")
    assert [result.count(part) for part in ("Hund", "Katze", "-->", "<", "Language: de")] == [
        1,
        1,
        2,
        0,
        1,
    ]


def get_cue_texts(srt):
    return [" ".join(block.splitlines()[1:]) for block in srt.strip().split("\n\n")]


def translate_to_uppercase(*cue_texts, seconds=2):
    """Return the cues' texts, in which all that reached the model is in uppercase."""
    cues = [
        Subtitle(index * seconds, (index + 1) * seconds, lines=text.split("\n"))
        for index, text in enumerate(cue_texts)
    ]
    result = translated(
        Subtitles(False, "", cues),
        ENGLISH,
        GERMAN,
        lambda texts: [Translation(text.upper()) for text in texts],
    )
    return [" ".join(cue.lines) for cue in result.cues]


def test_a_speaker_label_stays_and_ends_the_previous_sentence(translate):
    cues = cues_of("Rose Baker: I have a dog and", "Mark Hill: the house is old.", "[Bill] Yes.")
    first, second, third = get_cue_texts(translate(cues))
    assert first.startswith("Rose Baker: Ich habe einen Hund") and "Haus" not in first
    assert second.lower() == "mark hill: das haus ist alt."
    assert third == "[Bill] Ja."


@pytest.mark.parametrize(
    ("cue_texts", "expected"),
    [
        (["Ann: yes\nBob: no"], ["Ann: YES Bob: NO"]),
        (["- Dr. van Dam: yes", "Speaker 2: no"], ["- Dr. van Dam: YES", "Speaker 2: NO"]),
        (["<i>Ann Lee:</i> yes"], ["<i>Ann Lee:</i> YES"]),
        (["Ann: yes"], ["Ann: YES"]),
        (["[Ann]\nyes"], ["[Ann] YES"]),
        (["<i>[door slams]</i> yes"], ["<i>[DOOR SLAMS]</i> YES"]),
        (["[Applause] yes", "[Music]"], ["[APPLAUSE] YES", "[MUSIC]"]),
        (["Warning: hot.", "Warning: wet."], ["WARNING: HOT.", "WARNING: WET."]),
        (["Step Two: stir.", "The Plan: run."], ["STEP TWO: STIR.", "THE PLAN: RUN."]),
    ],
)
def test_only_names_in_labels_stay_untranslated(cue_texts, expected):
    assert translate_to_uppercase(*cue_texts) == expected


def test_a_sentence_continues_under_a_repeated_label(translate):
    cues = cues_of("Ann Lee: We will publish", "Ann Lee: the report next spring.")
    first, second = get_cue_texts(translate(cues))
    assert first.startswith("Ann Lee: Wir werden")
    assert second.startswith("Ann Lee: ") and second.endswith("veröffentlichen.")


@pytest.mark.parametrize(
    ("titles", "seconds"),
    [(["Soil", "Planting young trees", "Water"], 3), (["Soil: types", "planting young trees"], 90)],
)
def test_each_chapter_title_stays_in_its_cue(titles, seconds):
    assert translate_to_uppercase(*titles, seconds=seconds) == list(map(str.upper, titles))


def test_tags_inside_a_word_are_unchanged(translate):
    cues = cues_of("<i>We drink H<sub>2</sub>O every day.</i>", "The room has 20 m<sup>2</sup>.")
    first, second = get_cue_texts(translate(cues))
    assert first.startswith("<i>Wir trinken") and " H<sub>2</sub>O" in first
    assert "20 m<sup>2</sup>" in second
    assert translate_to_uppercase("<i>O<sub>2</sub></i>", "the 1<sup>st</sup> day") == [
        "<i>O<sub>2</sub></i>",
        "THE 1ST DAY",
    ]


@pytest.mark.parametrize("time", ["00:00:06,0000001", "00:00:06,000.25", "00:00:06:000", "0: 0: 6"])
def test_an_unusual_time_is_read_where_it_is_clear(translate, time):
    assert translate(SRT.replace("00:00:06,000", time)) == translate(SRT)


def test_a_cue_with_an_invalid_time_is_copied_with_a_notice(translate, caplog):
    invalid_cue = "00:00:0x,000 --> 00:00:09,000\nGood night.\n\n"
    result = translate(cues_of("Thank you.") + invalid_cue)
    assert result == cues_of("Vielen Dank.") + invalid_cue
    assert "line 4: cannot read these times" in caplog.text


def test_a_copied_sentence_is_reported_with_its_cue_and_marked_in_json(tmp_path, caplog):
    class CopyingJob:
        def translate(self, target, texts, *_):
            copy = Translation("Good night.", copied=(CopiedSentence("Good night."),))
            yield [(text, copy if text == copy.text else Translation("Ja.")) for text in texts]

    (tmp_path / "a.srt").write_text(cues_of("Yes.", "Good night."))
    subtitles, output = read_subtitles(tmp_path / "a.srt"), Output(io.StringIO(), "json")
    translate_subtitles(subtitles, (ENGLISH, GERMAN), CopyingJob(), output, lambda _: None)
    assert json.loads(output.file.getvalue())["sentences"] == [
        {"start": 0, "end": 2, "text": "Ja."},
        {"start": 2, "end": 4, "text": "Good night.", "untranslated": True},
    ]
    assert "a.srt, cue 2 at 00:00:02,000 (de): left untranslated" in caplog.text
