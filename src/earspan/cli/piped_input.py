"""Reads text from a pipe or file for a live stream, without waiting for the end of a line."""

import codecs
import io
from collections.abc import Iterator

from earspan.languages import Language
from earspan.text.paragraphs import Paragraph, split_lines
from earspan.text.wrap_detection import WrapDetector
from earspan.text_encoding import decode_stream

_MAX_CHUNK_CHARACTERS = 1024  # keeps each step of the stream short


class _LiveReader(io.BufferedIOBase):
    """Gives `decode_stream` the bytes that have arrived."""

    def __init__(self, raw: io.RawIOBase) -> None:
        self._raw = raw
        self.has_backlog = False  # whether the last read was limited by its size

    def read1(self, size: int = -1, /) -> bytes:
        data = self._raw.read(size) or b""
        self.has_backlog = len(data) == size
        while _ends_in_partial_character(data) and (byte := self._raw.read(1)):
            data += byte
        return data

    def readline(self, size: int | None = -1, /) -> bytes:
        return self._raw.readline(size) if self.has_backlog else b""


def read_piped_text(raw: io.RawIOBase, language: Language) -> Iterator[str]:
    """Yield the text as it arrives. Hard-wrapped lines that arrive together are joined."""
    reader, detector = _LiveReader(raw), WrapDetector(language)
    partial_line = ""
    for chunk in decode_stream(reader, "standard input", [language.code]):
        lines = split_lines(partial_line + chunk)
        is_line_cut = reader.has_backlog and lines and len(lines[-1]) < _MAX_CHUNK_CHARACTERS
        partial_line = lines.pop() if is_line_cut else ""
        groups = [group for line in lines for group in detector.feed(line)]
        if not reader.has_backlog:
            groups += detector.flush()
        yield from _split_into_chunks(groups)
    groups = detector.feed(partial_line) if partial_line else []
    yield from _split_into_chunks(groups + detector.flush())


def _ends_in_partial_character(data: bytes) -> bool:
    """Whether `data` ends in an incomplete UTF-8 sequence, which would pass for legacy text."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    decoder.decode(data[-3:])
    return bool(decoder.getstate()[0])


def _split_into_chunks(groups: list[str | Paragraph]) -> Iterator[str]:
    text = "".join(map(_join_lines, groups))
    for start in range(0, len(text), _MAX_CHUNK_CHARACTERS):
        yield text[start : start + _MAX_CHUNK_CHARACTERS]


def _join_lines(group: str | Paragraph) -> str:
    if isinstance(group, str):
        return group
    first, last = group.lines[0], group.lines[-1]
    return first.indent + first.marker + group.text + last.ending
