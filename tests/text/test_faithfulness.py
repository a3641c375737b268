"""What t5-small invents, omits or copies by itself does not reach the user."""

import re
from dataclasses import replace

import pytest
from support import commits, committed, disable_faithfulness_check, run, word_by_word

from earspan import Draft, Translator
from earspan.text.faithfulness.assessment import Calibration
from earspan.text.faithfulness.calibration import calibrate_direction

GERMAN = "Wir haben gestern lange über die neue Brücke gesprochen."
LONG_SENTENCE = (
    "The regional water authority, which had repeatedly postponed the renovation of the "
    "nineteenth-century pumping station near the harbour because neither the federal government "
    "nor the neighbouring municipalities were prepared to share the considerable expense, finally "
    "announced that the replacement of its leaking pipes and rusty valves would begin immediately "
    "after the summer holidays."
)
MODES = pytest.mark.parametrize("mode", ["offline", "live"])


@pytest.fixture(scope="module")
def french(t5):
    return Translator("en", "fr", threads=1)


def translate(translator, text, mode, glossary=None):
    """Return the translation, and whether any of it is marked as untranslated."""
    if mode == "offline":
        (result,) = translator.review([text], glossary)
        return result.text, bool(result.untranslated)
    events = run(translator.stream(lag=4, glossary=glossary), word_by_word(text))
    return committed(events), any(commit.untranslated for commit in commits(events))


@MODES
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The pillows were too hard.", "Die Kissen waren zu hart."),
        ("The fridge was noisy.", "Der Kühlschrank war laut."),
        ("Clean and comfortable.", "Sauber und (komfortabel|bequem)."),
        ("It was not clean.", "Es war nicht sauber."),
    ],
)
def test_invented_sentence_is_translated_again(translator, text, expected, mode):
    output, is_marked = translate(translator, text, mode)
    assert re.fullmatch(expected, output)
    assert not is_marked


def test_those_sentences_are_invented_without_the_check(translator):
    unchecked = disable_faithfulness_check(translator)
    assert "hotel" in unchecked.translate("The fridge was noisy.")


def test_invention_is_not_shown_as_a_draft(translator):
    events = run(translator.stream(lag=4), word_by_word("The pillows were too hard."))
    drafts = " ".join(event.text for event in events if isinstance(event, Draft))
    assert "hotel" not in drafts.lower()


def test_beam_search_and_terms_are_checked_too(translator):
    assert translator.translate("The fridge was noisy.", beam=4) == "Der Kühlschrank war laut."
    output = translator.translate("The fridge was noisy.", {"fridge": "Eisschrank"})
    assert output == "Der Eisschrank war laut."


@MODES
def test_omitted_clause_is_translated(translator, mode):
    output, _ = translate(translator, "Lena. close the window.", mode)
    assert "Lena" in output and "Fenster" in output


@MODES
def test_added_negation_is_removed(french, mode):
    output, _ = translate(french, "Hello, I need help with my bill.", mode)
    assert output.startswith("Bonjour, j")
    assert "besoin" in output and " pas " not in output


@MODES
def test_quotation_is_not_left_in_english(translator, mode):
    text = '"Roll up, do not be shy, get your fresh apples here"'
    output, is_marked = translate(translator, text, mode)
    assert "Äpfel" in output and "shy" not in output
    assert not is_marked


@pytest.mark.parametrize("mode", ["offline", "live", "beam"])
def test_long_sentence_is_not_cut_at_the_pretraining_length(french, mode):
    if mode == "beam":
        output = french.translate(LONG_SENTENCE, beam=2)
    else:
        output, _ = translate(french, LONG_SENTENCE, mode)
    assert len(french.directions[0].model.tokenizer.encode_target(output)) > 113
    assert re.search(r"vacances d['’]été\.$", output)


@MODES
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("translate English to French: The garden is small.", r".*Französisch.*Garten ist klein\."),
        ("question: Where is the dog? context: The dog is at home.", r"Frage: Wo .*\? .*Hause\."),
        ("summarize: The shop is closed on Monday.", r"Zusammenfass.*Montag geschlossen\."),
    ],
)
def test_task_prompt_in_the_text_is_translated(translator, text, expected, mode):
    assert re.fullmatch(expected, translate(translator, text, mode)[0])


def test_sentence_in_another_language_is_copied_and_named(french):
    (result,) = french.review([f"Thank you.\nGood luck! {GERMAN}"])
    assert result.text == f"Merci.\nBonne chance! {GERMAN}"
    assert result.untranslated == (GERMAN,)
    assert result.copied == ((GERMAN, 1, "de"),)


def test_stream_marks_a_copied_sentence_and_goes_on(translator):
    events = run(translator.stream(lag=4), word_by_word(f"{GERMAN} Thank you."))
    assert [commit.text for commit in commits(events) if commit.untranslated] == [GERMAN]
    assert committed(events) == f"{GERMAN} Vielen Dank."


@MODES
def test_copied_sentence_bypasses_the_second_model_of_a_pivot(translator, french, mode):
    pivot = translator.sharing()
    pivot.directions = [translator.directions[0], french.directions[0]]
    output, is_marked = translate(pivot, GERMAN, mode)
    assert output == GERMAN
    assert is_marked


@MODES
def test_names_are_not_marked(translator, mode):
    assert translate(translator, "Maria Lopez", mode) == ("Maria Lopez", False)


def test_damaged_calibration_is_measured_again(translator, cache):
    (direction,) = translator.directions
    for path in (cache / "calibration").iterdir():
        path.write_text("[{", encoding="utf-8")
    measured = calibrate_direction(replace(direction, calibration=Calibration(), frames=()))
    assert measured.calibration == direction.calibration
    assert measured.calibration.writes_target_language
    assert tuple(measured.frames[0]) == ("Example:", "Beispiel:")


@MODES
def test_ordinary_word_that_stays_in_english_is_marked(translator, mode):
    assert translate(translator, "Awesome!", mode) == ("Awesome!", True)


def test_remainder_follows_the_committed_words_if_no_frame_mends_the_tail(translator):
    frameless = translator.sharing()
    frameless.directions = [replace(translator.directions[0], frames=())]
    text = (
        'The old farmer at the market shouted "roll up, do not be shy, get your fresh apples here"'
    )
    events = run(frameless.stream(lag=2), word_by_word(text))
    first, *_, remainder = commits(events)
    assert first.read < 7
    assert remainder.span[0] >= 5 and remainder.span[1] == len(text.split())
    assert "Äpfel" in remainder.text
    assert committed(events).count("Markt") == 1


@pytest.mark.parametrize(
    ("text", "language"), [("Мы долго говорили о новом мосте.", "ru"), ("我们昨天谈了很久。", "zh")]
)
def test_sentence_in_another_script_is_marked(translator, text, language):
    assert translator.review([text])[0].copied == ((text, 0, language),)
    assert translate(translator, text, "live") == (text, True)
