"""How `earspan live -` reads a pipe or a file."""

import io

import pytest

from earspan.cli.piped_input import read_piped_text
from earspan.errors import InputError
from earspan.languages import LANGUAGES

WRAPPED = "Our driver has confirmed that the delivery van will not\nleave the depot before noon.\n"
JOINED = WRAPPED.replace("not\n", "not ")


class ScriptedPipe(io.RawIOBase):
    """Each read returns at most one of `chunks`."""

    def __init__(self, *chunks):
        self.chunks = list(chunks)

    def readinto(self, buffer):
        if not self.chunks:
            return 0
        chunk = self.chunks.pop(0)
        size = min(len(buffer), len(chunk))
        buffer[:size] = chunk[:size]
        if chunk[size:]:
            self.chunks.insert(0, chunk[size:])
        return size


def read_text(*chunks, code="en"):
    return "".join(read_piped_text(ScriptedPipe(*chunks), LANGUAGES[code]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_live_input_is_decoded_like_a_file(encoding):
    text = "Her résumé is short.\n"
    assert read_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("code", "text"), [("de", "Grüße"), ("en", "“Hi”"), ("ru", "Да, это дом"), ("zh", "你好。")]
)
def test_utf8_may_arrive_byte_by_byte(code, text):
    assert read_text(*(bytes([byte]) for byte in text.encode()), code=code) == text


def test_binary_input_is_refused():
    with pytest.raises(InputError, match="standard input is not text"):
        read_text(bytes(range(256)))


def test_wrapped_lines_that_arrive_together_are_joined():
    assert read_text(f"Dear Ann,\n\n{WRAPPED}".encode()) == f"Dear Ann,\n\n{JOINED}"


def test_wrapped_lines_are_joined_across_reads_of_a_large_file():
    assert read_text(f"{WRAPPED}\n".encode() * 2000) == f"{JOINED}\n" * 2000


@pytest.mark.parametrize("text", [WRAPPED.splitlines(keepends=True)[0], "Her résumé "])
def test_text_that_arrives_alone_is_not_delayed(text):
    pipe = ScriptedPipe(text.encode(), b"later\n")
    assert next(read_piped_text(pipe, LANGUAGES["en"])) == text
    assert pipe.chunks == [b"later\n"]
