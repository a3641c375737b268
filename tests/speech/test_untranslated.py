"""The mark on copied source text, from constructed results and events."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
from rich.console import Console
from rich.live import Live
from support import commits, committed

from earspan import Commit, Repair, SentenceEnd
from earspan.cli.display import Captions, Display, JsonLines
from earspan.languages import LANGUAGES
from earspan.speech.batching import BatchFollower
from earspan.speech.untranslated import LABELS, find_copied_ranges, insert_labels
from earspan.speech.voices.stream import VoiceStream
from earspan.text.translation import CopiedSentence, Translation

EVENTS = [
    Commit("Der Zug", language="de"),
    Commit(" The train", language="de", untranslated=True),
    Commit(" is late.", language="de", untranslated=True),
    SentenceEnd(language="de"),
    Commit(" Sorry.", language="de", untranslated=True),
    SentenceEnd(language="de"),
    Commit(" Danke.", language="de"),
    SentenceEnd(language="de"),
]


def test_a_recordings_copied_words_are_flagged():
    result = Translation("Ja. Too late. Danke.", copied=(CopiedSentence("Too late."),))
    translator = SimpleNamespace(target=LANGUAGES["de"], review=lambda *_: [result])
    follower = BatchFollower(translator, beam=1)
    follower.keep_up([Commit("Yes. Too late. Thanks.", span=(0, 2)), SentenceEnd()], 2, 1)
    events = follower.drain(2)
    assert committed(events) == " Ja. Too late. Danke."
    assert [commit.untranslated for commit in commits(events)] == [False, True, True, False]


def test_a_copy_that_is_not_verbatim_flags_the_whole_text():
    result = Translation("Ja. Too  late.", copied=(CopiedSentence("Too late."),))
    assert find_copied_ranges(result) == [range(len(result.text))]


def test_each_copied_sentence_gets_one_label():
    expected = "Der Zug [nicht übersetzt] The train is late. [nicht übersetzt] Sorry. Danke."
    assert committed(insert_labels(EVENTS)) == expected
    assert LABELS.keys() <= LANGUAGES.keys()


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("de", "Der Zug, nicht übersetzt. nicht übersetzt. Danke."),
        ("cy", "Der Zug Danke."),  # a language without a label
    ],
)
def test_a_voice_does_not_read_copied_text(code, expected):
    synthesiser = SimpleNamespace(rate_hz=8000, least_words=1, say=lambda *_: np.zeros(80))
    stream = VoiceStream(synthesiser, LANGUAGES[code])
    events = [type(event)(**vars(event) | {"language": code}) for event in EVENTS]
    sounds = [sound for event in events for sound in stream.feed([event])]
    assert "".join(sound.text for sound in sounds) == expected


@pytest.mark.parametrize("display_type", [Display, JsonLines])
def test_a_pipe_gets_a_notice_on_stderr(capsys, display_type):
    display_type(["de"], more=False).publish(EVENTS)
    assert capsys.readouterr().err.splitlines() == [
        "earspan: no faithful translation into de; copied: The train is late.",
        "earspan: no faithful translation into de; copied: Sorry.",
    ]


def test_a_terminal_labels_copied_text_without_relying_on_colour():
    screen = io.StringIO()
    captions = Captions(["de"], Live(console=Console(file=screen, width=80), auto_refresh=False))
    captions.publish([Commit("Die", language="de"), Repair("Die", "", language="de"), *EVENTS])
    assert screen.getvalue().splitlines() == [
        "de  DieDer Zug [untranslated] The train is late.",  # "Die" is struck out
        "de  [untranslated] Sorry.",
        "de  Danke.",
    ]
