"""Glossaries on speech."""

import numpy as np
import pytest
from support import committed, in_steps, run

from earspan import Glossary, InputError, Interpreter


def test_each_language_keeps_to_its_glossary_and_the_transcript_to_none(t5, whisper, talk):
    glossaries = {"de": Glossary({"computer": "Rechner"}), "fr": Glossary({"computer": "bécane"})}
    stream = Interpreter("en", "de,fr", threads=1).stream()
    events = stream.feed(talk[:16_000])
    stream.glossary = glossaries
    events += run(stream, in_steps(talk[16_000 : 10 * 16_000]))
    assert "computer" in committed(events, "en")
    assert "Rechner" in committed(events, "de") and "bécane" in committed(events, "fr")


def test_a_glossary_adds_no_words_to_silence(interpreter):
    stream = interpreter.stream(glossary={"you": "Sie", "thank you": "danke"})
    assert committed(run(stream, [np.zeros(3 * 16_000, np.float32)])) == ""


def test_one_language_is_not_forced_on_another(t5, whisper):
    interpreter = Interpreter("en", "de,fr", threads=1)
    with pytest.raises(InputError, match="which of the stream's languages"):
        interpreter.stream(glossary={"computer": "Rechner"})
    assert interpreter.stream(glossary={"Earspan": None}).targets == ["de", "fr"]
