import io
import random

import pytest

from earspan import InputError
from earspan.text_encoding import decode_stream, decode_text

SAMPLES = [
    ("en", "cp1252", "A café.\r\n"),
    ("en", "cp1252", "It’s €5 – “cheap”"),
    ("de", "cp1252", "Maß,Tür\n"),
    ("fr", "cp1252", "Où ?"),
    ("pl", "cp1250", "Proszę zamknąć drzwi, bo jest śnieg.\n"),
    ("ru", "cp1251", "Закройте дверь.\n"),
    ("ja", "cp932", "ドアを閉めてください。\n"),
    ("zh", "gbk", "请把门关上。\n"),
    *(
        ("de", encoding, "Bitte die Tür schließen.\r\nDanke.\r\n")
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    ),
]


def read_stream(data, language_code):
    return "".join(decode_stream(io.BytesIO(data), "a.txt", [language_code]))


@pytest.mark.parametrize(("language_code", "encoding", "text"), SAMPLES)
def test_short_text_is_decoded(language_code, encoding, text):
    assert decode_text(text.encode(encoding), "a.txt", [language_code]) == text
    assert read_stream(text.encode(encoding), language_code) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("ascii_length", [65_534, 65_535, 300_000])
def test_a_long_ascii_prefix_does_not_decide_the_encoding(encoding, ascii_length):
    text = "a" * ascii_length + "é is a letter.\n"
    assert read_stream(text.encode(encoding), "en") == text
    assert decode_text(text.encode(encoding), "a.txt", ["en"]) == text


def test_binary_data_is_refused():
    for seed in range(20):
        data = random.Random(seed).randbytes(2000)
        with pytest.raises(InputError, match=r"a\.txt"):
            decode_text(data, "a.txt")
        with pytest.raises(InputError, match=r"a\.txt"):
            read_stream(data, "en")


def test_an_invalid_byte_in_a_utf8_stream_is_refused():
    with pytest.raises(InputError, match=r"\(ff\) that are invalid"):
        read_stream("Grüße\n".encode() + b"a\xffb\n", "de")
