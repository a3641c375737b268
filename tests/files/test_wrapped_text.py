import io
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED_DATA, needs_shared_data

from earspan.files import job as jobs
from earspan.files.job import Job, OwnWorker
from earspan.files.markdown import CodeMask
from earspan.files.tasks import Recipe
from earspan.files.text import read_lines
from earspan.files.text_job import join_wrapped_lines, translate_sources
from earspan.languages import LANGUAGES
from earspan.text.paragraphs import Paragraph, split_lines
from earspan.text.translation import CopiedSentence, Translation
from earspan.text.wrap_detection import group_lines

ENGLISH = LANGUAGES["en"]
SENTENCE = (
    "We are afraid that the workshop will not be able to repair your bicycle before the weekend, "
    "because the new wheels have not arrived."
)


def list_joined(text, language=ENGLISH):
    groups = group_lines(split_lines(text), language)
    return [group.text for group in groups if isinstance(group, Paragraph) and group.lines[1:]]


@pytest.mark.parametrize(
    ("first_prefix", "prefix", "terminator"),
    [
        ("", "", "\n"),
        ("    ", "", "\r\n"),
        ("\t", "\t", "\r"),
        ("> > ", "> > ", "\n"),
        ("- ", "  ", "\n"),
        ("> 12. ", ">     ", "\r\n"),
    ],
)
def test_a_hard_wrapped_sentence_is_translated_whole(translator, first_prefix, prefix, terminator):
    lines = textwrap.wrap(SENTENCE, 52, initial_indent=first_prefix, subsequent_indent=prefix)
    first, *rest, end = translator.translate(terminator.join([*lines, ""])).split(terminator)
    assert (len(rest) + 1, end) == (len(lines), "")
    assert first.startswith(first_prefix) and all(line.startswith(prefix) for line in rest)
    bodies = [first[len(first_prefix) :], *(line[len(prefix) :] for line in rest)]
    assert " ".join(bodies) == translator.translate(SENTENCE)


@pytest.mark.parametrize("width", range(40, 101, 6))
def test_every_margin_is_detected(width):
    assert list_joined(f"Dear Ann,\n\n{textwrap.fill(SENTENCE, width)}\nYours\nBob") == [SENTENCE]


def test_chinese_lines_are_joined_without_spaces():
    sentence = (
        "因为新的车轮还没有送到我们这里所以修理厂恐怕不能在这个周末之前把您的自行车修好并且送回家。"
    )
    assert list_joined(textwrap.fill(sentence, 20), LANGUAGES["zh"]) == [sentence]


@pytest.mark.parametrize(
    "text",
    [
        "The shop on the corner opens at nine every day.\nit closes at five on most days.\n",
        "could you tell me when the parcel will arrive\ni have waited since monday\nthanks a lot.",
        "<b>The shop on the corner opens at nine.</b>\n<i>It closes at five.</i> Come early.\n",
        "Council approves new bridge over the river\nFarmers expect a poor harvest this year\n",
        "How to look after your new garden furniture\nWood needs oil twice a year.\n",
        "Please bring these things to the first lesson:\npencil\npaper\n",
        "- two bottles of sparkling mineral water\n- a loaf of bread from the corner shop.\n",
        "Northern Institute of Applied Marine Science\n14 Harbour Road\nPortsmouth, U.K.\n",
        "| the name of the part | the weight of the part |\n| a fan | three kilos. |\n",
        "name of the part\tweight of the part in kilos\nfan\tthree kilos.\n",
        "From: Ann Lee <ann.lee@example.org> on behalf of\nSubject: Your order.\n",
        "> we could meet at the station at about nine and\nno, that is too early.\n",
        "Your session has expired, please sign in again\nInvalid password\nTry again later.\n",
    ],
)
def test_lines_that_stand_alone_are_never_joined(text):
    assert list_joined(text) == []


@needs_shared_data
def test_no_test_set_with_a_sentence_on_each_line_is_joined():
    for path in (SHARED_DATA / "text").glob("*.en"):
        assert list_joined(path.read_text(encoding="utf-8")) == [], path


def test_line_indexes_refer_to_the_source_lines(translator):
    text = f"Yes.\n\n{textwrap.fill(SENTENCE, 50)}\nThe car is red.\n"
    (result,) = translator.review([text], {"wheel": "Xylorad", "car": "Xylomobil"})
    assert [(term.term, term.line) for term in result.forced] == [("wheel", 4), ("car", 5)]
    (paragraph,) = group_lines(split_lines(textwrap.fill(f"{SENTENCE} No way.", 50)), ENGLISH)
    translation = Translation("Leider nicht. No way.", copied=(CopiedSentence("No way."),))
    assert paragraph.wrap_translation(translation).copied[0].line == 2


@pytest.mark.parametrize("block_bytes", [1, 100_000])
def test_blocks_and_idle_pipes_do_not_change_the_result(translator, monkeypatch, block_bytes):
    monkeypatch.setattr(jobs, "BLOCK_BYTES", block_bytes)
    text = f"Yes.\n\n{textwrap.fill(SENTENCE, 45)}\n\n> Thank you.\n"
    lines = [item for line in split_lines(text) for item in (line, None, None)]
    job, sources = Job(OwnWorker(Recipe("en", threads=1))), join_wrapped_lines(lines, ENGLISH)
    blocks = translate_sources(job, LANGUAGES["de"], sources, (), 0, lambda _: None)
    items = [item for block in blocks for item in block]
    assert "".join(item.translation.text for item in items) == translator.translate(text)
    assert [item.line_number for item in items] == [1, 2, 3, 7, 8]


def test_a_stalled_pipe_gets_an_answer_to_an_open_sentence():
    line = "This line is long enough to be part of a paragraph\n"
    pipe = iter([line, *[None] * 100])
    assert next(filter(None, join_wrapped_lines(pipe, ENGLISH))) == line
    assert list(pipe)


def test_a_job_into_a_file_waits_for_the_rest_of_the_sentence():
    first, *rest = split_lines(textwrap.fill(SENTENCE, 60))
    sources = join_wrapped_lines([first, *[None] * 100, *rest], ENGLISH, is_interactive=False)
    assert [paragraph.text for paragraph in filter(None, sources)] == [SENTENCE]


FRAGMENTS = ["The old harbour wall", " and the", " boats", ".", "\n", "\r\n", "\r", "> ", "- ", " "]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join), st.integers(1, 30))
def test_grouping_keeps_every_line_and_every_word(text, word_count):
    groups = list(group_lines(split_lines(text), ENGLISH))
    assert "".join(getattr(group, "source", group) for group in groups) == text
    for group in groups:
        if isinstance(group, Paragraph):
            wrapped = group.wrap_translation(Translation("Wort " * word_count)).text
            assert wrapped.count("Wort") == word_count
            assert [wrapped.count(end) for end in "\r\n"] == [*map(group.source.count, "\r\n")]


def test_a_crlf_across_two_chunks_is_one_terminator():
    lines = ["a" * 65_535 + "\r\n", "b\r", "c"]
    assert list(read_lines(io.BytesIO("".join(lines).encode()), "a.txt", ["en"])) == lines


def test_markdown_code_and_front_matter_are_masked():
    text = (
        "---\ntitle: a\n---\nPROSE\n\n- PROSE\n  ~~~sh\n  make all\n  ```\n  ~~~\n\nPROSE\n\n"
        "    indented code\n\n[name]: docs/a.md\n\n---\nPROSE\n```\nnever closed"
    )
    mask = CodeMask(split_lines(text))
    masked_text = "".join(mask.masked_lines)
    assert masked_text.split() == ["PROSE", "-", "PROSE", "PROSE", "---", "PROSE"]
    assert mask.restore_lines(masked_text, 0) == text
    after_rule = split_lines("---\nSome prose.\n\n---\n")
    assert CodeMask(after_rule).masked_lines == after_rule
