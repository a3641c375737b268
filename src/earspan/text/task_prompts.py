"""Keeps a model from obeying text that looks like its own task prompt."""

import regex

_TRANSLATE_PROMPT = regex.compile(r"\b([Tt]ranslate English) (to|into) (?=\p{Lu})")


def defuse_task_prompts(text: str) -> str:
    """Return `text`, at the same length, with "translate English to French" hyphenated. T5 would
    write French after it, whatever the target. `boundaries.py` splits off a prompt with a colon."""
    return _TRANSLATE_PROMPT.sub(r"\1-\2-", text) if "ranslate " in text else text
