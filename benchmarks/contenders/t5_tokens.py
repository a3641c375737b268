"""T5's English-to-German input and output, for the peers."""

from pathlib import Path

from sentencepiece import SentencePieceProcessor

from contenders.peer_models import T5_CTRANSLATE2

PROMPT = "translate English to German: "


class T5Tokens:
    def __init__(self, file: str | Path = T5_CTRANSLATE2 / "spiece.model") -> None:
        self.pieces = SentencePieceProcessor(model_file=str(file))

    def encode(self, text: str) -> list[str]:
        return [*self.pieces.encode(PROMPT + text, out_type=str), "</s>"]

    def decode(self, tokens: list[str]) -> str:
        """Keep the leading space, so that decoded parts can be joined."""
        return "".join(tokens).replace("<unk>", "").replace("▁", " ")


def output_limit(source: list[str]) -> int:
    """Cut off a model that loops, so that a peer is not charged for hundreds of repeats."""
    return 2 * len(source) + 10
