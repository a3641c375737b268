"""Damaged and outsized subtitles, under a cap on memory and time."""

from fuzzing import capped, damaged, needs_caps, seeded

from earspan.files.dialogue import translated
from earspan.files.subtitles import read_subtitles, written
from earspan.languages import LANGUAGES
from earspan.text.translation import Translation

pytestmark = needs_caps
TIMES = "00:00:01,000 --> 00:00:03,000"
FILES = [
    f"1\n{TIMES}\n{{\\an8}}<i>We will publish</i>\nthe <b>report</b>...\n\n"
    "2\n00:00:03,100 --> 00:00:06,000\n...next spring.\n- JOHN: ♪ 1984 [bell] ♪\n",
    "WEBVTT\nLanguage: en\n\nSTYLE\n::cue {}\n\nintro\n00:01.000 --> 00:03.000 line:0\n"
    "<v Anna>Is 3 &lt; 5?\n\nNOTE a\n\n00:03.000 --> 00:05.000\nwe<00:03.400><c> have</c> one\n",
]
WORDS = [
    "\n\n", f"\n{TIMES}\n", "-->", "<i>", "</i>", "<v A>", "\\N", "&#10;", "&#0;", "&nbsp;", "...",
    "♪", "- ", ". ", "NOTE ", "WEBVTT", "<00:01.000>", "<sub>", "</sub>", "Al Bo: ", "[a] ",
]  # fmt: skip
# What a model may make of a sentence.
MODELS = [str, str.upper, lambda text: text[::-1], lambda _: "…", lambda text: f"{text} " * 3]


def use(path, content, model=str, target="de"):
    path.write_bytes(content)
    subtitles = read_subtitles(path)
    result = translated(
        subtitles,
        LANGUAGES["en"],
        LANGUAGES[target],
        lambda texts: [Translation(model(text)) for text in texts],
    )
    assert [cue.start for cue in result.cues] == [cue.start for cue in subtitles.cues]
    assert all("-->" in written(cue, vtt=result.vtt) for cue in result.cues)


def damage(outcomes, folder):
    for chance in seeded(400):
        with outcomes.case(content := damaged(chance.choice(FILES).encode(), chance, WORDS)):
            use(folder / "in.srt", content, chance.choice(MODELS), chance.choice(["de", "zh"]))


def test_damaged_subtitles_are_read_or_refused(tmp_path):
    assert min(capped(damage, tmp_path)) > 40


def outsize(outcomes, folder):
    cues = ["&#" + "9" * 4900, "<i>a</i>, " * 490, "♪" * 4900 + "a", "a " * 2400, "<" * 4900]
    for cue in cues:
        with outcomes.case(cue):
            use(folder / "in.vtt", f"WEBVTT\n\n{TIMES}\n{cue}\n".encode())
    for content, cause in (
        (b" " * 50_000_001, "50 MB"),
        (b"1:1" + b" " * 1_000_000 + b"-", "no cue"),
        (TIMES.encode() + b"\na" * 100_000, "5,000 characters"),
    ):
        with outcomes.refusal(cause):
            use(folder / "in.srt", content)


def test_extreme_cues_take_bounded_work(tmp_path):
    assert capped(outsize, tmp_path) == (5, 3)
