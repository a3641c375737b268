"""Drafters that cost no model call."""

from collections.abc import Sequence

from earspan.models.protocol import ModelInput

_MAX_DRAFT = 8  # a drafted token costs a fifth of a step, and the later ones rarely hold


class LookupDrafter:
    """Continues the output as the last hypothesis or, for names and numbers, the source did."""

    def __init__(self, previous: Sequence[int], copyable: Sequence[int] = ()) -> None:
        self._previous = list(previous)
        self._copyable = list(copyable)

    def propose(self, source: ModelInput, prefix: Sequence[int]) -> Sequence[int]:
        if len(prefix) < len(self._previous) and list(prefix) == self._previous[: len(prefix)]:
            return self._previous[len(prefix) :][:_MAX_DRAFT]
        return _continuation(prefix, self._previous, 1) or _continuation(prefix, self._copyable, 0)


def _continuation(prefix: Sequence[int], text: list[int], spare: int) -> list[int]:
    """What follows the longest match of the prefix's end in `text`; more after a longer match."""
    longest, after = longest_match(prefix, text, near=len(text))
    return text[after : after + min(longest + spare, 6)] if longest else []


def longest_match(prefix: Sequence[int], text: list[int], near: int) -> tuple[int, int]:
    """How much of the prefix's end `text` has before its last token, and where that ends. Of equal
    matches, the one nearest to `near`."""
    if not prefix or prefix[-1] not in text:
        return 0, 0
    longest, after = 0, 0
    for end, token in enumerate(text[:-1], 1):
        if token == prefix[-1]:
            match = 1
            while match < min(end, len(prefix)) and text[end - 1 - match] == prefix[-1 - match]:
                match += 1
            if (match, -abs(end - near)) > (longest, -abs(after - near)):
                longest, after = match, end
    return longest, after
