"""Standard input as it arrives: word by word from a terminal, piece by piece from a pipe."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from earspan.cli.piped_input import read_piped_text
from earspan.errors import InputError
from earspan.languages import Language

_END_OF_INPUT, _ERASE, _ERASE_WORD = "\x04", "\x08\x7f", "\x15\x17"
_KEY = re.compile(r"\x1b\[[0-9;]*.|\x1bO.|.", re.DOTALL)  # arrows arrive as escape sequences


class Typist:
    """Holds back the word being typed, so that it can still be corrected."""

    def __init__(self) -> None:
        self._line = ""  # already handed on
        self._word = ""

    @property
    def echo(self) -> str:
        return self._line + self._word

    def type(self, keys: str) -> str:
        """The text that these keys complete."""
        done = ""
        for key in _KEY.findall(keys):
            if key in _ERASE:
                self._word = self._word[:-1]
            elif key in _ERASE_WORD:
                self._word = ""
            elif key.isspace():
                done += self._word + key
                self._line, self._word = "" if key in "\r\n" else self.echo + key, ""
            elif key[0] >= " ":
                self._word += key
        return done


@contextmanager
def typed_text(language: Language) -> Iterator[tuple[Iterator[str], Typist | None]]:
    """The input, and a typist if it is raw keys."""
    # Elsewhere the terminal keeps its own line editing, and hands over a line at a time.
    if sys.platform == "win32" or not (os.isatty(0) and sys.stdout.isatty()):
        yield read_piped_text(_get_raw_input(), language), None
        return
    import termios
    import tty

    settings = termios.tcgetattr(0)
    tty.setcbreak(0)
    try:
        yield _until_end(_read_keys()), Typist()
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, settings)


def _until_end(keys: Iterator[str]) -> Iterator[str]:
    for piece in keys:
        before, end, _ = piece.partition(_END_OF_INPUT)
        yield before
        if end:
            return


def _read_keys() -> Iterator[str]:
    stream = _get_raw_input()
    chunks = iter(lambda: stream.read(1024) or b"", b"")
    try:
        yield from codecs.iterdecode(chunks, "utf-8")
    except UnicodeError:
        raise InputError("standard input is not UTF-8; set the terminal to UTF-8") from None


def _get_raw_input() -> io.RawIOBase:
    # Unbuffered: it returns whatever has come, and holds no lock when Python exits.
    return cast("io.BufferedReader[io.FileIO]", sys.stdin.buffer).raw
