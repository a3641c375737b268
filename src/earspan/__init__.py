"""Live speech and text translation on an ordinary CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from earspan.errors import EarspanError, GlossaryWarning, InputError, LanguageError, ModelError
from earspan.events import Commit, Draft, Event, Repair, SentenceEnd

if TYPE_CHECKING:
    from earspan.speech.interpreter import Interpreter
    from earspan.speech.voices.stream import Sound
    from earspan.speech.voices.voice import Voice
    from earspan.terms.glossary import Glossary
    from earspan.text.translator import Translator

__all__ = [
    "Commit",
    "Draft",
    "EarspanError",
    "Event",
    "Glossary",
    "GlossaryWarning",
    "InputError",
    "Interpreter",
    "LanguageError",
    "ModelError",
    "Repair",
    "SentenceEnd",
    "Sound",
    "Translator",
    "Voice",
]

# Imported on first use, so that `earspan --help` does not pay for the runtime.
_LAZY = {
    "Glossary": "earspan.terms.glossary",
    "Interpreter": "earspan.speech.interpreter",
    "Translator": "earspan.text.translator",
    "Sound": "earspan.speech.voices.stream",
    "Voice": "earspan.speech.voices.voice",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'earspan' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
