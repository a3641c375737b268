"""Groups tokens into the words that policies count and streams commit."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import regex

from earspan.decoding.request import Opening, Step
from earspan.languages import Language
from earspan.models.protocol import Tokenizer

LETTER = regex.compile(r"[\p{L}\p{M}\p{N}]")


@dataclass(frozen=True)
class Word:
    """A word with the space and punctuation before it.

    Punctuation goes with the word that follows, because a model closes every prefix that it sees
    with a full stop: the word before it may be safe while the stop is not.
    """

    text: str
    tokens: tuple[int, ...]
    probability: float  # of its least likely token
    focus: tuple[float, float]  # the source that its tokens attend to, in words or seconds
    agreed: int = 0  # how many guesses in a row, before this one, went the same way up to here
    read: float = 0  # how much source had been read when it was guessed
    lag: float = 0  # the lag that was asked for then
    # One for each token, and one for the token after them. For text, attention is summed by source
    # word, with the source's end token last.
    steps: tuple[Step, ...] = field(default=(), repr=False, compare=False)


def tokens_of(words: Sequence[Word]) -> list[int]:
    return [token for word in words for token in word.tokens]


def text_of(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words)


def spell(tokenizer: Tokenizer, tokens: Sequence[int]) -> list[str]:
    """Each token's text. A character that spans tokens belongs to the last of them."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
    return [decoder.decode(tokenizer.piece(token)) for token in tokens]


def word_ends(tokenizer: Tokenizer, tokens: Sequence[int], language: Language) -> list[int]:
    """The number of tokens up to the last letter of each word."""
    ends: list[int] = []
    letters = 0
    last = ""  # the open word's last letter
    for count, text in enumerate(spell(tokenizer, tokens), 1):
        if text[:1].isspace():
            last = ""
        found = LETTER.findall(text)
        if not found:
            continue
        full = 0 < language.word_characters <= letters and not (last + found[0]).isascii()
        # A token that starts inside a character or on a mark cannot start a word.
        if last and (not full or not _starts_character(tokenizer, tokens[ends[-1]], text)):
            ends[-1], letters = count, letters + len(found)
        else:
            ends.append(count)
            letters = len(found)
        last = found[-1]
    return ends


def word_limit(
    tokenizer: Tokenizer, language: Language, skipped: int, words: int
) -> Callable[[Sequence[int]], bool]:
    """Tells whether an output's last token starts a word, after `words` others that follow its
    `skipped` tokens."""

    def passed(output: Sequence[int]) -> bool:
        tokens = output[skipped:]
        if len(tokens) <= words or len(ends := word_ends(tokenizer, tokens, language)) <= words:
            return False
        return len(word_ends(tokenizer, tokens[:-1], language)) < len(ends)

    return passed


def _starts_character(tokenizer: Tokenizer, token: int, text: str) -> bool:
    return not b"\x80" <= tokenizer.piece(token)[:1] < b"\xc0" and not regex.match(r"\p{M}", text)


def word_opening(tokenizer: Tokenizer, *, punctuation: bool = True) -> Opening:
    """Keeps the next token from lengthening the word before it."""

    def allows(token: int) -> bool:
        text = tokenizer.piece(token).decode(errors="replace")
        return text[:1].isspace() or (
            punctuation and not LETTER.match(text) and "\ufffd" not in text
        )

    return Opening(allows, fallback=space_token(tokenizer))


def further_word_opening(
    tokenizer: Tokenizer, language: Language, source: Sequence[int]
) -> Opening:
    """Makes the model go on with another word, where it would rather end.

    If it proposes none, it starts on the last word of `source`.
    """

    def allows(token: int) -> bool:
        text = tokenizer.piece(token).decode(errors="replace")
        unspaced = bool(language.word_characters) and not text[:1].isascii()
        return (text[:1].isspace() or unspaced) and bool(LETTER.search(text))

    fallback = next(filter(allows, reversed(source)), space_token(tokenizer))
    return Opening(allows, fallback, may_end=False)


def glued_tokens(tokenizer: Tokenizer, text: str) -> list[int]:
    """With no space before them."""
    mark = tokenizer.encode_target("\U0010fffd")
    return tokenizer.encode_target("\U0010fffd" + text)[len(mark) :]


def space_token(tokenizer: Tokenizer) -> int:
    """The bare space, which tokenizers put before a character that they do not know."""
    return tokenizer.encode_target(" \U0010fffd")[0]
