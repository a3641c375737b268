"""Tokenizers, read from the publisher's own files."""

from functools import cached_property
from operator import index
from pathlib import Path

from earspan.errors import ModelError
from earspan.models.protocol import UNKNOWN_LETTER
from earspan.models.reading import read_json, read_small

TOKENIZER_FILES = (
    "spiece.model", "tokenizer.json", "source.spm", "target.spm", "vocab.json", "target_vocab.json",
)  # fmt: skip


def load_tokenizer(folder: Path) -> MarianTokenizer | SentencePieceTokenizer | JsonTokenizer:
    if (folder / "source.spm").exists():
        return MarianTokenizer(folder)
    if (folder / "spiece.model").exists():
        return SentencePieceTokenizer(folder / "spiece.model")
    if (folder / "tokenizer.json").exists():
        return JsonTokenizer(folder / "tokenizer.json")
    raise ModelError(
        f"{folder} has no tokenizer; add the model's spiece.model, source.spm or tokenizer.json"
    )


def _spaced(piece: str) -> bytes:
    return (UNKNOWN_LETTER if piece == "<unk>" else piece.replace("▁", " ")).encode()


class SentencePieceTokenizer:
    def __init__(self, path: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._model = SentencePieceProcessor(model_proto=read_small(path))
        self._size: int = self._model.get_piece_size()

    def encode(self, text: str) -> list[int]:
        return list(self._model.encode(text))

    encode_target = encode

    def split(self, text: str) -> list[str]:
        return list(self._model.encode(text, out_type=str))

    def knows(self, text: str) -> bool:
        return self._model.unk_id() not in self.encode(text)

    def piece(self, token: int) -> bytes:
        return self._pieces[token] if token < self._size else b""

    @cached_property
    def _pieces(self) -> list[bytes]:
        return list(map(_spaced, self._model.id_to_piece(list(range(self._size)))))

    def extremes(self) -> tuple[list[int], list[int]]:
        """The lowest and the highest token, of sources and of targets."""
        return [0, self._size - 1], [0, self._size - 1]


class MarianTokenizer:
    """SentencePiece cuts the text, but the ids come from the JSON vocabularies."""

    def __init__(self, folder: Path) -> None:
        self._source = SentencePieceTokenizer(folder / "source.spm")
        self._target = SentencePieceTokenizer(folder / "target.spm")
        self._source_ids: dict[str, int] = read_json(folder / "vocab.json")
        separate = folder / "target_vocab.json"
        self._target_ids: dict[str, int] = (
            read_json(separate) if separate.exists() else self._source_ids
        )
        self._pieces = {token: piece for piece, token in self._target_ids.items()}

    @staticmethod
    def _number(pieces: list[str], ids: dict[str, int]) -> list[int]:
        return [ids.get(piece, ids["<unk>"]) for piece in pieces]

    def encode(self, text: str) -> list[int]:
        return self._number(self._source.split(text), self._source_ids)

    def split(self, text: str) -> list[str]:
        return self._source.split(text)

    def knows(self, text: str) -> bool:
        return self._source_ids["<unk>"] not in self.encode(text)

    def encode_target(self, text: str) -> list[int]:
        return self._number(self._target.split(text), self._target_ids)

    def piece(self, token: int) -> bytes:
        return _spaced(self._pieces.get(token, ""))

    def extremes(self) -> tuple[list[int], list[int]]:
        source, target = (
            [min(map(index, ids.values())), max(ids.values())]
            for ids in (self._source_ids, self._target_ids)
        )
        return source, target


class JsonTokenizer:
    """A `tokenizer.json`: Whisper's byte-level BPE, or a T5 saved without its `spiece.model`."""

    def __init__(self, path: Path) -> None:
        import tokenizers

        self._model = tokenizers.Tokenizer.from_buffer(read_small(path))
        self._model.encode_special_tokens = True  # so that a typed "</s>" stays text
        self._model.no_truncation()
        self._model.no_padding()
        self._byte_level = isinstance(self._model.decoder, tokenizers.decoders.ByteLevel)

    def encode(self, text: str) -> list[int]:
        return list(self._model.encode(text, add_special_tokens=False).ids)

    encode_target = encode

    def split(self, text: str) -> list[str]:
        return list(self._model.encode(text, add_special_tokens=False).tokens)

    def knows(self, text: str) -> bool:
        return self._model.token_to_id("<unk>") not in self.encode(text)

    def piece(self, token: int) -> bytes:
        piece = self._model.id_to_token(token) or ""
        return (
            piece.translate(self._bytes).encode("latin-1") if self._byte_level else _spaced(piece)
        )

    def extremes(self) -> tuple[list[int], list[int]]:
        ends = [0, max(self._model.get_vocab().values())]
        return ends, ends

    @cached_property
    def _bytes(self) -> dict[int, int]:
        """Byte-level BPE writes the unprintable bytes as the characters from U+0100 on."""
        unprintable = [*range(33), *range(127, 161), 173]
        return {256 + rank: byte for rank, byte in enumerate(unprintable)}
