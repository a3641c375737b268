"""The check alone, on constructed alignments."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earspan.languages import LANGUAGES
from earspan.text.faithfulness.assessment import AlignedTranslation, Calibration, Fault, Run
from earspan.text.faithfulness.attention_signals import find_omission
from earspan.text.faithfulness.check import assess_translation
from earspan.text.faithfulness.clauses import join_translations, split_at_omission, split_at_quotes
from earspan.text.job import Task
from earspan.text.segmenter import text_of_words, words_of
from earspan.text.translation import Translation

CALIBRATION = Calibration(0.4, 0.4, -0.1, writes_target_language=True)
SOURCE = "Yesterday the children painted their grandmother's wooden garden fence green."
TARGET = "Gestern haben die Kinder den hölzernen Gartenzaun ihrer Großmutter grün gestrichen."


def build_alignment(source, target, attended=None, grounding=0.5):
    """Target words attend in order to the `attended` source words, by default to all."""
    source_words = source.split()
    pieces = [f" {word}" for word in target.split()]
    attended = attended or range(len(source_words))
    attention = np.full((len(pieces), len(source_words)), 0.001, np.float32)
    for index in range(max(len(pieces), len(attended))):
        row = index * len(pieces) // max(len(pieces), len(attended))
        column = index * len(attended) // max(len(pieces), len(attended))
        attention[row, attended[column]] = grounding
    pair = LANGUAGES["en"], LANGUAGES["de"]
    return AlignedTranslation(*pair, source, source_words, pieces, attention, -0.2)


def test_faithful_translation_passes():
    assert not assess_translation(build_alignment(SOURCE, TARGET), CALIBRATION).is_suspect


@pytest.mark.parametrize(
    ("target", "options", "expected_fault"),
    [
        (TARGET, {"grounding": 0.13}, Fault.INVENTION),
        (
            "Gestern haben die Kinder den Zaun grün gestrichen.",
            {"attended": [0, 1, 2, 3, 9]},
            Fault.OMISSION,
        ),
        (
            "Hier les enfants ont peint en vert la clôture de leur grand-mère.",
            {},
            Fault.WRONG_LANGUAGE,
        ),
        (
            "Gestern die Kinder painted their grandmother's wooden garden fence green.",
            {},
            Fault.COPY,
        ),
    ],
)
def test_each_kind_of_fault_fails(target, options, expected_fault):
    assessment = assess_translation(build_alignment(SOURCE, target, **options), CALIBRATION)
    assert assessment.has_failed
    assert assessment.fault == expected_fault


def test_invented_half_of_a_sentence_fails():
    aligned = build_alignment(SOURCE, TARGET)
    attention = np.vstack([aligned.attention * 1.6, np.zeros((4, 10), np.float32)])
    pieces = [*aligned.target_pieces, " während", " draußen", " starker", " Regen"]
    aligned = replace(aligned, attention=attention, target_pieces=pieces)
    assessment = assess_translation(aligned, CALIBRATION)
    assert assessment.has_failed
    assert assessment.fault == Fault.ADDITION


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("We need your help today.", "Wir brauchen Ihre Hilfe heute nicht."),
        ("We need a replacement today.", "Wir brauchen heute keinen Ersatz."),
        ("We don't sell bread here.", "Wir verkaufen hier Brot."),
    ],
)
def test_changed_negation_is_suspect(source, target):
    assessment = assess_translation(build_alignment(source, target), CALIBRATION)
    assert assessment.is_suspect
    assert assessment.fault == Fault.NEGATION


def test_last_words_of_an_incomplete_source_may_lack_a_translation():
    aligned = build_alignment(SOURCE, "Gestern haben die Kinder", attended=[0, 1, 2])
    assert assess_translation(aligned, CALIBRATION).has_failed
    assert not assess_translation(aligned, CALIBRATION, is_complete=False).is_suspect


@given(st.floats(0.3, 2.0), st.integers(0, 5))
def test_limits_scale_with_the_calibration(scale, start):
    attended = [index for index in range(10) if not start <= index < start + 4]
    aligned = build_alignment(SOURCE, TARGET, attended)
    scaled = replace(aligned, attention=aligned.attention * scale)
    calibration = replace(CALIBRATION, grounding=0.4 * scale, coverage=0.4 * scale)
    assert find_omission(scaled, calibration)[1:] == (start, start + 4)
    expected = assess_translation(aligned, CALIBRATION).severity
    assert assess_translation(scaled, calibration).severity == pytest.approx(expected, rel=1e-3)


@given(
    st.lists(
        st.sampled_from(["tea", "is,", '"hot', 'now,"', '"yes"', "-", '"', "“so”."]), min_size=1
    ),
    st.integers(0, 9),
)
def test_parts_of_a_split_join_to_the_source(words, omission_start):
    task = Task(tuple(words_of(" ".join(words), LANGUAGES["en"])), None)
    omission = Run(1.0, omission_start, omission_start + 2)
    for parts in filter(None, [split_at_quotes(task), split_at_omission(task, omission)]):
        assert all(word.text for part in parts for word in part.task.words)
        copies = [Translation(text_of_words(part.task.words)) for part in parts]
        assert join_translations(parts, copies, " ").text == " ".join(words)


@pytest.mark.parametrize(
    ("source", "target", "should_fail"),
    [
        (
            "Wheat Prices Plummet Following Storm Warning",
            "Weizen Prices Plummet Following Storm Warning",
            True,
        ),
        ("Grace Baker", "Grace Baker", False),
        ("etc.", "etc.", False),
    ],
)
def test_copied_headline_fails_but_a_name_does_not(source, target, should_fail):
    assessment = assess_translation(build_alignment(source, target), CALIBRATION)
    assert assessment.has_failed == should_fail
