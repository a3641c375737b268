"""Replaces typographic punctuation that a model's vocabulary lacks with its plain form.

OPUS-MT's training text was normalized in this way, so its models know ' and " but not ’ and “.
"""

import regex

from earspan.models.protocol import Tokenizer

_VARIANTS = {
    "'": "‘’‚‛´ʼ‹›",
    '"': "“”„‟«»「」『』《》〈〉",
    "-": "‐‑‒–—―",
    ",": "、，､",
    ".": "。｡．",
    "[": "【",
    "]": "】",
}
_PLAIN_FORMS = {variant: plain for plain, variants in _VARIANTS.items() for variant in variants}
_TYPOGRAPHIC = regex.compile(f"[{''.join(_PLAIN_FORMS)}]")
_UNSPACED_DASH = regex.compile(r"(?<=\p{L})[—―](?=\p{L})")


def simplify_punctuation(text: str, tokenizer: Tokenizer) -> str:
    """The result has the length of `text`."""
    for variant in set(_TYPOGRAPHIC.findall(text)):
        plain = _PLAIN_FORMS[variant]
        if not tokenizer.knows(variant) and tokenizer.knows(plain):
            text = text.replace(variant, plain)
    return text


def find_replaced_dashes(text: str, simplified: str) -> list[int]:
    """Returns the indexes of dashes whose plain form needs spaces, or it would join two words."""
    if text == simplified:
        return []
    indexes = (dash.start() for dash in _UNSPACED_DASH.finditer(text))
    return [index for index in indexes if simplified[index] == "-"]
