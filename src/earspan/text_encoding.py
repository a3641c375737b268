"""Decodes users' text files: Unicode, or a legacy encoding of their language."""

import codecs
import io
from collections.abc import Iterator, Sequence

from earspan.errors import InputError

_CHUNK_BYTES = 65_536
_UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_DEFAULT_LEGACY_ENCODING = "cp1252"
# A few words cannot tell all code pages apart, so the candidates depend on the language.
_LANGUAGES_BY_ENCODING = {
    "cp1250": "bs cs hr hu pl ro sk sl sq sr",
    "iso8859-2": "bs cs hr hu pl ro sk sl",
    "cp1251": "be bg kk mk mn ru sr tt uk",
    "koi8-r": "ru",
    "cp1253": "el",
    "cp1254": "az tr",
    "cp1255": "he yi",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "euc-jp": "ja",
    "cp949": "ko",
    "gb18030": "zh zh-Hant yue",
    "big5": "zh zh-Hant yue",
}


def decode_text(data: bytes, name: str, language_codes: Sequence[str] = ()) -> str:
    """Return `data` as text, without a byte-order mark and with its line endings unchanged.

    `language_codes` lists the languages of the text, if they are known. Binary data raises
    `InputError`, with `name` in the message.
    """
    encoding = _detect_encoding(data, name, language_codes)
    return _decode_chunk(codecs.getincrementaldecoder(encoding)(), data, name, final=True)


def decode_stream(
    file: io.BufferedIOBase, name: str, language_codes: Sequence[str] = ()
) -> Iterator[str]:
    """Like `decode_text`, but yield the text in chunks as it arrives.

    The first line that is not ASCII decides the encoding, so chunk boundaries have no effect.
    """
    decoder = None
    while chunk := file.read1(_CHUNK_BYTES):
        if not decoder and chunk.isascii() and b"\0" not in chunk:
            yield chunk.decode("ascii")
            continue
        if not decoder:
            if b"\0" in chunk:  # UTF-16, UTF-32 or binary: the byte 0x0A is no line ending
                sample = chunk
            else:
                chunk += b"" if chunk.endswith(b"\n") else file.readline(_CHUNK_BYTES)
                sample = next(line for line in io.BytesIO(chunk) if not line.isascii())
            encoding = _detect_encoding(sample, name, language_codes)
            decoder = codecs.getincrementaldecoder(encoding)()
        yield _decode_chunk(decoder, chunk, name, final=False)
    if decoder:
        yield _decode_chunk(decoder, b"", name, final=True)


def _detect_encoding(data: bytes, name: str, language_codes: Sequence[str]) -> str:
    import chardet

    candidates = [*_UNICODE_ENCODINGS, *_list_legacy_encodings(language_codes)]
    result = chardet.detect(data, include_encodings=candidates, max_bytes=len(data) + 1)
    if not result["encoding"]:
        raise _make_binary_error(name)
    return result["encoding"]


def _list_legacy_encodings(language_codes: Sequence[str]) -> list[str]:
    if not language_codes:
        return [_DEFAULT_LEGACY_ENCODING, *_LANGUAGES_BY_ENCODING]
    encodings = []
    for code in language_codes:
        matches = [name for name, codes in _LANGUAGES_BY_ENCODING.items() if code in codes.split()]
        encodings += matches or [_DEFAULT_LEGACY_ENCODING]
    return encodings


def _decode_chunk(decoder: codecs.IncrementalDecoder, data: bytes, name: str, final: bool) -> str:
    try:
        text = decoder.decode(data, final)
    except UnicodeDecodeError as error:
        invalid_bytes = error.object[error.start : error.end].hex(" ")
        raise InputError(
            f"{name} has bytes ({invalid_bytes}) that are invalid in its encoding, "
            f"{error.encoding}; save it as UTF-8"
        ) from None
    if "\0" in text:
        raise _make_binary_error(name)
    return text


def _make_binary_error(name: str) -> InputError:
    return InputError(
        f"{name} is not text: it has NUL bytes or other binary data; save it as UTF-8, or give a "
        "recording its usual file ending"
    )
