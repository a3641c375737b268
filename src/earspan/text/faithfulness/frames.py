"""Frames: a few words before the source, whose translation is forced before the output.

A model that has taken a sentence for something else than a translation task, or has lost its way,
mostly translates it once it has begun to translate. No part of a frame reaches the result.
"""

from dataclasses import replace

from earspan.languages import Language
from earspan.text.direction import Direction

_ENGLISH_FRAMES = ("Example:", "He said:", "She answered:", "The witness said:", "(Applause)")
_WORDLESS_FRAMES = ("-", "(a)", "...")


def list_frame_sources(language: Language) -> tuple[str, ...]:
    return _ENGLISH_FRAMES if language.code == "en" else _WORDLESS_FRAMES


def build_framed_directions(direction: Direction) -> list[Direction]:
    """Return a variant of `direction` for each of its frames."""
    tokenizer = direction.model.tokenizer
    return [
        replace(
            direction,
            tag=[*direction.tag, *tokenizer.encode(source)],
            prompt=tokenizer.encode_target(target),
            drafter=None,
            frames=(),
        )
        for source, target in direction.frames
    ]
