"""Reads and writes SRT and WebVTT. All but the cues' words stays as it is written."""

import html
import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path

from earspan.errors import InputError
from earspan.files.copy_notices import MAX_NOTICES
from earspan.files.text import read_lines
from earspan.text.translation import CopiedSentence

log = logging.getLogger("earspan")
MAX_BYTES, MAX_CUE_CHARACTERS = 50_000_000, 5_000
VTT_HEADER = "WEBVTT\n\n"
TAG = re.compile(r"</?[A-Za-z][^<>]{0,200}>|\{\\[^{}]{0,200}\}")
VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})? ([^<>]{1,100})>")
# Converters also write spaces after colons, milliseconds after a colon, and a second fraction.
_FRACTION = r"(?:[,.]|:(?=\d{3}\b)) ?(\d{1,20})(?:\.\d{1,20})?"
_TIME = rf"(?:(\d{{1,4}}): ?)?(\d\d?): ?(\d\d?)(?:{_FRACTION})?"
_TIMING = re.compile(rf"{_TIME}\s*(?:[-–—]{{1,3}} ?>|→)\s*{_TIME}(\s.*)?")
_LIKE_TIMING = re.compile(r"\S{0,3}\d{1,9}[:.]\d.{0,40}-->|.{0,30}-->\s*\d{1,4}:\d\d:\d")
_WORD_TIME = re.compile(r"<\d[\d:.]{4,14}>")
_NO_CHARACTER = re.compile(r"&(?=#\d{20})")  # `int` refuses thousands of digits
_FLASH_SECONDS = 0.1
_VTT_BLOCK = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")


@dataclass
class Subtitle:
    start: float
    end: float
    settings: str = ""  # behind the times
    name: str = ""  # the line before them
    lines: list[str] = field(default_factory=list)  # with their tags
    notes: list[str] = field(default_factory=list)  # blocks that follow it
    invalid_timing: str = ""  # its timing line, if that cannot be read; the cue is then copied
    untranslated: bool = False  # some of `lines` is copied source
    copied: list[CopiedSentence] = field(default_factory=list)  # the sentences that start in it


@dataclass
class Subtitles:
    vtt: bool
    header: str
    cues: list[Subtitle]
    file_name: str = ""

    def plain(self, text: str) -> str:
        return html.unescape(_NO_CHARACTER.sub("&amp;", text)) if self.vtt else text


def escaped(text: str, *, vtt: bool) -> str:
    """SRT has no escapes, so an invisible joiner breaks up what a player would take for markup."""
    if vtt:
        return html.escape(text, quote=False)
    return re.sub(r"<(?=[/A-Za-z])|\{(?=\\|\w:)|-(?=>)", "\\g<0>\u2060", text)


def format_time(seconds: float, *, vtt: bool = False) -> str:
    ms = round(seconds * 1000)
    whole = f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}"
    return f"{whole}{'.' if vtt else ','}{ms % 1000:03}"


def written(cue: Subtitle, *, vtt: bool) -> str:
    start, end = format_time(cue.start, vtt=vtt), format_time(cue.end, vtt=vtt)
    timing = cue.invalid_timing or f"{start} --> {end}{cue.settings}"
    block = "\n".join(filter(None, [cue.name, timing, *cue.lines]))
    return "".join(f"{one}\n\n" for one in [block, *cue.notes])


def read_subtitles(path: Path, language_codes: Sequence[str] = ()) -> Subtitles:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} has over {MAX_BYTES // 10**6} MB; split it")
    with path.open("rb") as file:
        read = read_lines(file, str(path), language_codes)
        lines = [unicodedata.normalize("NFC", line.strip()) for line in read]
    starts = list(_timings(lines))
    _report_invalid_timings(starts, path)
    if not starts and not any(line.upper().startswith("WEBVTT") for line in lines):
        raise InputError(f"{path} has no cue with times such as 00:00:01,000 --> 00:00:02,500")
    edges = [at for at, _ in starts] + [len(lines)]
    vtt = any(line.upper().startswith("WEBVTT") for line in lines[: edges[0]])
    vtt = vtt or path.suffix.lower() == ".vtt"
    header = lines[: edges[0]]
    bodies = [lines[at + 1 : end] for at, end in pairwise(edges)]
    for before, (_, cue) in zip([header, *bodies], starts, strict=False):
        cue.name = _taken_name(before, vtt=vtt, first=before is header)
    for (at, cue), body in zip(starts, bodies, strict=True):
        for block in _blocks(body):
            if vtt and _VTT_BLOCK.match(block[0]) and (cue.lines or not body[0]):
                cue.notes.append("\n".join(block))
            else:
                cue.lines += block
        if sum(map(len, cue.lines)) > MAX_CUE_CHARACTERS:
            raise InputError(
                f"{path}, line {at + 1}: the cue has over {MAX_CUE_CHARACTERS:,} characters; "
                "split it"
            )
    text = "".join("\n".join(block) + "\n\n" for block in _blocks(header))
    if vtt and not text.startswith("WEBVTT"):
        text = VTT_HEADER + re.sub(r"(?im)^webvtt.*\n+", "", text)
    cues = [cue for _, cue in starts]
    rolling = any(_WORD_TIME.search(line) for cue in cues for line in cue.lines)
    return Subtitles(vtt, text, list(_unrolled(cues)) if rolling else cues, str(path))


def _unrolled(cues: list[Subtitle]) -> Iterator[Subtitle]:
    """Automatic captions time each word, and show each line again above the next."""
    shown = ""
    for cue in cues:
        cue.lines = [_WORD_TIME.sub("", line) for line in cue.lines]
        cue.lines = [re.sub(r"<c>([^<]*)</c>", r"\1", line) for line in cue.lines]
        rolled = len(cue.lines) > 1 or cue.end - cue.start < _FLASH_SECONDS
        if rolled and cue.lines[:1] == [shown]:
            del cue.lines[0]
        if cue.lines or cue.notes:
            shown = (cue.lines or [""])[-1]
            yield cue


def _timings(lines: list[str]) -> Iterator[tuple[int, Subtitle]]:
    def seconds(hours: str | None, minutes: str, whole: str, part: str | None) -> float:
        return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{whole}.{part or 0}")

    end = 0.0
    for at, line in enumerate(lines):
        if found := _TIMING.fullmatch(line):
            *times, settings = found.groups()
            end = seconds(*times[4:])
            yield at, Subtitle(seconds(*times[:4]), end, settings or "")
        elif _LIKE_TIMING.match(line):
            yield at, Subtitle(end, end, invalid_timing=line, untranslated=True)


def _report_invalid_timings(starts: list[tuple[int, Subtitle]], path: Path) -> None:
    """Raise `InputError` if no cue has valid times. Otherwise log those that have none."""
    line_numbers = [index + 1 for index, cue in starts if cue.invalid_timing]
    advice = "write them as 00:00:01,000 --> 00:00:02,500"
    if line_numbers and len(line_numbers) == len(starts):
        raise InputError(f"{path}, line {line_numbers[0]}: cannot read these times; {advice}")
    for line_number in line_numbers[:MAX_NOTICES]:
        log.warning(
            f"{path}, line {line_number}: cannot read these times, so the cue is copied "
            f"untranslated; {advice}"
        )
    if len(line_numbers) > MAX_NOTICES:
        log.warning(f"{path}: {len(line_numbers):,} cues have times that cannot be read")


def _taken_name(before: list[str], *, vtt: bool, first: bool) -> str:
    """Removes a cue's number or name from the lines before its times."""
    filled = [at for at, line in enumerate(before) if line]
    if not filled:
        return ""
    last = filled[-1]
    direct, alone = last == len(before) - 1, last > 0 and not before[last - 1]
    numbered = before[last].isdecimal() and not vtt and (direct or alone or first)
    return before.pop(last) if numbered or (vtt and direct and alone) else ""


def _blocks(lines: list[str]) -> list[list[str]]:
    return [list(block) for filled, block in groupby(lines, key=bool) if filled]
