"""A batch's size as CTranslate2 counts it: in lines, or in source tokens with their padding."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BatchSize:
    count: int
    tokens: bool = False

    @classmethod
    def parse(cls, text: str) -> "BatchSize":
        """`64` is in lines, and `2048t` in tokens."""
        size = cls(int(text.removesuffix("t")), text.endswith("t"))
        if size.count < 1:
            raise ValueError("a batch cannot be empty")
        return size

    def rows(self, longest: int) -> int:
        return max(self.count // longest, 1) if self.tokens else self.count

    def __str__(self) -> str:
        return f"{self.count:,} {'tokens' if self.tokens else 'lines'}"
