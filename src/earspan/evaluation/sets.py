"""Test sets: parallel text files, and manifests of recordings."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from earspan.errors import InputError, LanguageError
from earspan.evaluation.instances import Wanted
from earspan.evaluation.lines import (
    finite,
    is_gzipped,
    pair_lines,
    read_lines,
    read_objects,
    string,
)
from earspan.languages import Language, find_language, match_language
from earspan.terms.glossary import Glossary
from earspan.text.segmenter import words_of

MAX_TALK_SENTENCES = 3_100  # five hours; cutting the output up takes quadratic time and memory


@dataclass(frozen=True)
class Segment:
    """A reference sentence. It starts and ends at source words, or seconds."""

    source: str
    reference: str
    start: float
    end: float
    terms: Sequence[Wanted] = field(default=(), repr=False)


@dataclass(frozen=True)
class Item:
    """What one stream reads: a line, an endless text or a recording."""

    segments: Sequence[Segment]
    pieces: Sequence[str] = ()  # of a text, one a word
    audio: Path | None = None
    glossary: Glossary | None = None


@dataclass(frozen=True)
class Corpus:
    name: str
    source: Language
    target: Language
    items: Sequence[Item]

    def __post_init__(self) -> None:
        if (most := max(len(item.segments) for item in self.items)) > MAX_TALK_SENTENCES:
            raise InputError(
                f"one stream of {self.name} has {most:,} sentences; "
                f"split it into talks of {MAX_TALK_SENTENCES:,} at most"
            )

    @property
    def speech(self) -> bool:
        return self.items[0].audio is not None

    @cached_property
    def talks(self) -> bool:
        """Whether streams run over several sentences, so that their output must be cut up."""
        return any(len(item.segments) > 1 for item in self.items)

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for item in self.items:
            digest.update(repr(item.segments).encode())
            digest.update(
                "".join(repr(term) for one in item.segments for term in one.terms).encode()
            )
            if item.audio:
                with item.audio.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:10]


def source_pieces(line: str, language: Language) -> list[str]:
    if not language.word_characters:
        return [word + " " for word in line.split()]
    return [word.space + word.text for word in words_of(line, language)]


def line_item(line: str, translation: str, source: Language) -> Item:
    words = source_pieces(line, source)
    return Item([Segment(line, translation, 0, len(words))], words)


def load_text(
    file: str | Path,
    source: str,
    target: str,
    reference: str | Path | None = None,
    *,
    every: int = 1,
    endless: bool = False,
) -> Corpus:
    """Takes one line in `every`. With `endless`, one stream reads them all, with no line breaks.

    By default the reference is the file whose name ends in the target's code: `news.de`.
    """
    file, languages = Path(file), (find_language(source), find_language(target))
    sources = read_lines(file)
    plain = file.with_suffix("") if is_gzipped(file) else file
    if plain.suffix[1:].lower() == languages[1].code != languages[0].code:
        raise InputError(f"{file} is named like the translation; give the {languages[0].name} text")
    if reference is None:
        suffix = f".{languages[1].code}"
        named = plain.with_suffix(suffix.upper() if plain.suffix.isupper() else suffix)
        reference = Path(f"{named}{file.suffix * is_gzipped(file)}")
        if reference == file or not reference.is_file():
            raise InputError(f"{file} needs its translation; give that file with --reference")
    pairs = pair_lines(file, sources, Path(reference), read_lines(Path(reference)))
    if lonely := [number for number, pair in enumerate(pairs, 1) if any(pair) and not all(pair)]:
        raise InputError(
            f"line {lonely[0]} is empty in only one of {file} and {reference}; align them"
        )
    items: list[Item] = []
    segments: list[Segment] = []
    pieces: list[str] = []
    for line, translation in sample([pair for pair in pairs if all(pair)], every, file):
        items.append(line_item(line, translation, languages[0]))
        words = items[-1].pieces
        segments.append(Segment(line, translation, len(pieces), len(pieces) + len(words)))
        pieces += words
    name = sample_name(plain.stem, every) + ", endless" * endless
    return Corpus(name, *languages, [Item(segments, pieces)] if endless else items)


def load_speech(manifest: str | Path, source: str, target: str, *, every: int = 1) -> Corpus:
    """The manifest's recordings in `source` that have a reference in `target`."""
    manifest, spoken, written = Path(manifest), find_language(source), find_language(target)

    def reference(entry: dict[str, Any]) -> str:
        if written == spoken:
            return string(entry["transcript"])
        texts = entry.get("references", {}).items()
        return next((string(text) for code, text in texts if match_language(code) == written), "")

    def item(entry: dict[str, Any]) -> Item | None:
        if match_language(entry.get("language", spoken.code)) != spoken:
            return None
        parts = entry.get("segments") or [entry | {"start": 0, "end": entry["duration"]}]
        segments = [
            Segment(
                string(part.get("transcript", "")),
                reference(part),
                finite(part["start"]),
                finite(part["end"]),
            )
            for part in parts
        ]
        if not any(segment.reference for segment in segments):
            return None
        if not all(segment.reference for segment in segments):
            raise InputError(f"a segment has no {written.name} reference; add it")
        ordered = all(early.start <= late.start for early, late in pairwise(segments))
        if not ordered or not all(0 <= one.start < one.end for one in segments):
            raise InputError("its times are not in order; let each segment end after it starts")
        audio = manifest.parent / string(entry["audio"])
        if not audio.is_file():
            raise InputError(f"there is no file {audio}; give its path from the manifest")
        return Item(segments, audio=audio)

    items = list(filter(None, read_objects(manifest, item)))
    if not items:
        raise LanguageError(
            f"{manifest} has no {spoken.name} recording with a reference in {written.name}; "
            "check --from and --to"
        )
    name = manifest.resolve().parent.name if manifest.stem == "manifest" else manifest.stem
    return Corpus(sample_name(name, every), spoken, written, sample(items, every, manifest))


def sample(entries: list[Any], every: int, file: Path) -> list[Any]:
    if every < 1:
        raise InputError(f"every is {every}; give 1 or more")
    if not entries:
        raise InputError(f"{file} has no text; give a file with a sentence a line")
    return entries[::every]


def sample_name(name: str, every: int) -> str:
    return name if every == 1 else f"{name}, 1 in {every}"
