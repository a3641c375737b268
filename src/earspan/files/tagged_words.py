"""Subtitle tags inside a word, as in CO<sub>2</sub>."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from earspan.languages import UNSPACED

type Tag = tuple[int, str]  # an offset into a text, and the tag that stands there

_WORD = regex.compile(rf"[^\W{UNSPACED}]+(?:(?<=\d)[-−+][^\W{UNSPACED}]+)?")
_PAIRED_TAG = regex.compile(r"<(/?)([A-Za-z]+)")


@dataclass(frozen=True)
class TaggedWord:
    text: str
    start: int  # its offset in the source text
    source_tags: list[Tag]

    @property
    def has_script_tags(self) -> bool:
        """A subscript or superscript is wrong on any other word, so it is never moved to one."""
        return any(tag.lower() in ("<sub>", "<sup>") for _, tag in self.source_tags)

    def locate_tags(self, translation: str, used_tags: Sequence[Tag]) -> list[Tag]:
        """Return the tags of the word's first occurrence in `translation` without `used_tags`."""
        used_offsets = {offset for offset, _ in used_tags}
        pattern = rf"(?<![^\W{UNSPACED}]){regex.escape(self.text)}(?!\d)"
        for match in regex.finditer(pattern, translation):
            shift = match.start() - self.start
            tags = [(offset + shift, tag) for offset, tag in self.source_tags]
            if tags[0][0] not in used_offsets:
                return tags
        return []


def extract_tagged_words(text: str, tags: list[Tag]) -> tuple[list[Tag], list[TaggedWord]]:
    """Return the other tags, and the words of `text` that have a pair of tags around a part."""
    if not tags:
        return tags, []
    spans_by_offset = {
        offset: word.span() for word in _WORD.finditer(text) for offset in range(*word.span())
    }
    indexes_by_span: dict[tuple[int, int], list[int]] = {}
    for index in range(len(tags) - 1):
        (start, opening), (end, closing) = tags[index : index + 2]
        span = spans_by_offset.get(start)
        if span and start < end <= span[1] and (start, end) != span and _is_pair(opening, closing):
            indexes_by_span.setdefault(span, []).extend((index, index + 1))
    words = [
        TaggedWord(text[start:end], start, [tags[index] for index in indexes])
        for (start, end), indexes in indexes_by_span.items()
    ]
    extracted = {index for indexes in indexes_by_span.values() for index in indexes}
    return [tag for index, tag in enumerate(tags) if index not in extracted], words


def _is_pair(opening: str, closing: str) -> bool:
    first, second = _PAIRED_TAG.match(opening.lower()), _PAIRED_TAG.match(closing.lower())
    return bool(first and second and not first[1] and second[1] and first[2] == second[2])
