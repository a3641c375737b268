"""Builds the model's input for a sentence, without translating it."""

from earspan.languages import LANGUAGES
from earspan.text.direction import Direction
from earspan.text.ledger import Ledger
from earspan.text.segmenter import words_of
from earspan.text.sentence import Sentence


def mask_text(model, text, source="en", target="de"):
    direction = Direction(model, LANGUAGES[source], LANGUAGES[target], tag=())
    return Sentence(words_of(text, direction.source), Ledger(direction)).masked
