"""What streams emit. Source positions count words for text and seconds for speech."""

from dataclasses import dataclass, field
from typing import Any

STALL_SECONDS = 3.0  # without any sound, after which whoever feeds a stream should flush it


@dataclass(frozen=True, kw_only=True)
class _Event:
    language: str = ""
    transcript: bool = False  # True for the speaker's own words, False for a translation


@dataclass(frozen=True)
class Commit(_Event):
    """Final text with its own leading space: joined, a language's commits are its text."""

    text: str
    read: float = field(default=0, kw_only=True)  # how much source the stream had read
    span: tuple[float, float] = field(default=(0, 0), kw_only=True)  # the source it renders
    loudness: float | None = field(default=None, kw_only=True)  # of a recognised word, in dBFS
    # True if `text` is copied source, because no faithful translation was found.
    untranslated: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Draft(_Event):
    """A guess at what follows the commits. The next draft or commit replaces it."""

    text: str


@dataclass(frozen=True)
class SentenceEnd(_Event):
    """The commits so far close a sentence."""


@dataclass(frozen=True)
class Repair(_Event):
    """A correction, only when asked for: `text` replaces `wrong`, which the text so far ends with.

    Commits stay as they are, and the next ones go on from the corrected text.
    """

    wrong: str
    text: str
    read: float = field(default=0, kw_only=True)


Event = Commit | Draft | SentenceEnd | Repair
_KINDS: dict[str, type[Event]] = {
    "commit": Commit, "draft": Draft, "sentence_end": SentenceEnd, "repair": Repair,
}  # fmt: skip
_NAMES = {kind: name for name, kind in _KINDS.items()}


def fields_of(event: Event) -> dict[str, Any]:
    """As JSON has it."""
    fields = {key: value for key, value in vars(event).items() if value is not None}
    return {"type": _NAMES[type(event)], **fields}


def event_of(fields: dict[str, Any]) -> Event:
    own = {key: value for key, value in fields.items() if key != "type"}
    return _KINDS[fields["type"]](**own)
