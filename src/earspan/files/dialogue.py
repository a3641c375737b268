"""Translates subtitles a whole sentence at a time, and shares the result out among their cues."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from rapidfuzz import fuzz

from earspan.files.cues import MAX_LINES, break_near, limits_of, wrapped
from earspan.files.labels import NO_LABEL, LabelFinder, starts_with_name
from earspan.files.subtitles import TAG, Subtitle, Subtitles, escaped
from earspan.files.tagged_words import TaggedWord, extract_tagged_words
from earspan.languages import Language
from earspan.text.boundaries import starts_sentence
from earspan.text.segmenter import sentences_of
from earspan.text.translation import CopiedSentence, Translation

# Seconds between two cues, after which a sentence does not go on, or not with a capital.
_LONG_GAP, _GAP = 3.0, 0.8
_FRAME = re.compile(r"((?:[-–—♪♫#]+ ?|>> ?)?)(.*?)( ?[♪♫#]+|)")
_NEW_TURN = re.compile(r"[-–—♪]|>>|[A-Z][A-Z .']{1,20}: ")
_ASIDE = re.compile(r"\[.*\]|\(.*\)")
_TRAILING, _LEADING = re.compile(r" ?(\.\.\.|…)$"), re.compile(r"^(\.\.\.|…) ?")
_WORD = re.compile(r"\w+(?:[-'’]\w+)*")
_MIN_TITLE_COUNT, _MAX_TITLE_WORDS = 3, 8
_MIN_TITLE_SECONDS, _MAX_TITLE_RATE = 10, 3  # the rate is in characters a second
_SAME_PHRASE = 70  # of 100
_SEARCHED_CHARACTERS = 300  # of a turn; looking for a phrase in it takes cubic time


@dataclass
class _Turn:
    """What one speaker says in one cue."""

    cue: Subtitle
    lead: str  # a dash, a note or a label
    text: str
    tail: str
    tags: list[tuple[int, str]]  # at offsets into the text; negative ones are in the lead
    speaker: str
    description: str  # of a sound, in the lead, to be translated on its own
    tagged_words: list[TaggedWord]
    translation: list[str] = field(default_factory=list)
    word_tags: list[tuple[int, str]] = field(default_factory=list)  # at offsets into translation
    untranslated: bool = False
    copied: list[CopiedSentence] = field(default_factory=list)

    def styled(self) -> Iterator[tuple[int, str]]:
        """Each phrase between two tags, but for the whole text, and the first of those tags."""
        tags = self.tags if len(self.text) <= _SEARCHED_CHARACTERS else []
        for at, ((start, _), (end, closing)) in enumerate(pairwise(tags)):
            if closing.startswith("</") and 0 < end - max(start, 0) < len(self.text):
                yield at, self.text[max(start, 0) : end].strip()


def translated(
    subtitles: Subtitles,
    source: Language,
    target: Language,
    translate: Callable[[list[str]], list[Translation]],
) -> Subtitles:
    cue_texts = [[_get_plain_text(line, subtitles) for line in cue.lines] for cue in subtitles.cues]
    labels, is_title_list = LabelFinder(cue_texts, source), _is_title_list(cue_texts)
    by_cue = [
        [] if cue.invalid_timing else list(_turns(cue, subtitles, source, labels))
        for cue in subtitles.cues
    ]
    turns = [turn for own in by_cue for turn in own if turn.text]
    turn_runs = [[turn] for turn in turns] if is_title_list else _runs(turns, source)
    runs = [(run, list(_sentences(run, source))) for run in turn_runs]
    texts = [text for _, sentences in runs for text, _ in sentences]
    texts += (phrase for turn in turns for _, phrase in turn.styled())
    texts += (turn.description for turn in turns if turn.description)
    results = dict(zip(texts, translate(texts), strict=True))
    done = {text: result.text for text, result in results.items()}
    for run, sentences in runs:
        for text, shares in sentences:
            run[min(shares)].copied += results[text].copied
            for at, piece in zip(shares, _shared(done[text], list(shares.values())), strict=True):
                run[at].translation.append(piece)
                run[at].untranslated |= bool(results[text].copied)
        _place_word_tags(run, target)
    for turn in turns:
        if turn.description:
            _translate_description(turn, results[turn.description])
    cues = [
        _build_cue(cue, own, done, target, vtt=subtitles.vtt)
        for cue, own in zip(subtitles.cues, by_cue, strict=True)
    ]
    header = re.sub(r"(?m)^Language: .*", f"Language: {target.code}", subtitles.header)
    return replace(subtitles, header=header, cues=cues)


def _build_cue(
    cue: Subtitle, turns: list[_Turn], done: dict[str, str], target: Language, *, vtt: bool
) -> Subtitle:
    if cue.invalid_timing:
        return cue
    return replace(
        cue,
        lines=[line for turn in turns for line in _lines(turn, len(turns), done, target, vtt=vtt)],
        untranslated=any(turn.untranslated for turn in turns),
        copied=[sentence for turn in turns for sentence in turn.copied],
    )


def _get_plain_text(line: str, subtitles: Subtitles) -> str:
    return subtitles.plain(TAG.sub("", line)).strip()


def _is_title_list(cue_texts: list[list[str]]) -> bool:
    """Whether every cue is short, capitalised and without a full stop, as chapter titles are."""
    texts = [" ".join(lines) for lines in cue_texts if lines]
    return len(texts) >= _MIN_TITLE_COUNT and all(
        (text[:1].isupper() or text[:1].isdigit())
        and not text.isupper()
        and not text.endswith((".", ",", "…"))
        and len(text.split()) <= _MAX_TITLE_WORDS
        for text in texts
    )


def _is_title(cue: Subtitle) -> bool:
    """Whether the cue lasts much longer than it takes to say its text."""
    seconds = cue.end - cue.start
    return seconds >= _MIN_TITLE_SECONDS and sum(map(len, cue.lines)) < seconds * _MAX_TITLE_RATE


def _translate_description(turn: _Turn, translation: Translation) -> None:
    lead = turn.lead.replace(turn.description, translation.text.strip(" ."), 1)
    description_offset = turn.lead.index(turn.description) - len(turn.lead)
    growth = len(lead) - len(turn.lead)
    turn.tags = [
        (offset - growth if offset <= description_offset else offset, tag)
        for offset, tag in turn.tags
    ]
    turn.lead = lead
    turn.copied += translation.copied
    turn.untranslated |= bool(translation.copied)


def _place_word_tags(run: list[_Turn], target: Language) -> None:
    """A word with tags inside keeps them, in whichever nearby cue its translation lands."""
    for index, turn in enumerate(run):
        for word in turn.tagged_words:
            for candidate in (turn, *run[index + 1 : index + 3], *run[max(index - 2, 0) : index]):
                text = target.space.join(candidate.translation)
                if tags := word.locate_tags(text, candidate.word_tags):
                    candidate.word_tags += tags
                    break
            else:
                if not word.has_script_tags:
                    turn.tags = sorted([*turn.tags, *word.source_tags], key=lambda tag: tag[0])


def _turns(
    cue: Subtitle, subtitles: Subtitles, language: Language, labels: LabelFinder
) -> Iterator[_Turn]:
    groups: list[str] = []
    for line in filter(None, "\\N".join(cue.lines).split("\\N")):
        bare = _get_plain_text(line, subtitles)
        last = _get_plain_text("".join(groups[-1:]), subtitles)
        aside = _ASIDE.fullmatch(bare) or (_ASIDE.fullmatch(last) and not labels.is_label(last))
        has_speaker = line.startswith("<v") or _NEW_TURN.match(bare) or labels.find(bare).speaker
        if not groups or aside or has_speaker:
            groups.append(line)
        else:
            groups[-1] += language.space + line
    for group in groups:
        group = re.sub(r"</(\w+)>( ?)<\1>", r"\2", " ".join(group.split()))
        pieces = list(map(subtitles.plain, TAG.split(group)))
        whole = "".join(pieces)
        frame = _FRAME.fullmatch(" ".join(whole.splitlines()).strip())
        assert frame
        lead, text, tail = frame.groups()
        if lead == "-" and text[:1].isdigit():  # a minus
            lead, text = "", lead + text
        label = NO_LABEL if _ASIDE.fullmatch(text) else labels.find(text, is_title=_is_title(cue))
        lead, text = lead + label.text, text[len(label.text) :]
        skipped = len(whole) - len(whole.lstrip()) + len(lead)
        offsets = (max(end - skipped, -len(lead)) for end in accumulate(map(len, pieces)))
        tags = list(zip(offsets, TAG.findall(group), strict=False))
        speaker = next((tag for _, tag in tags if tag.startswith("<v")), label.speaker)
        tags, tagged_words = extract_tagged_words(text, tags)
        yield _Turn(cue, lead, text, tail, tags, speaker, label.description, tagged_words)


def _runs(turns: list[_Turn], language: Language) -> list[list[_Turn]]:
    """Turns over which a sentence may go on. One may go on around a sign at another place."""
    runs: list[list[_Turn]] = []
    last: dict[str, list[_Turn]] = {}
    for turn in turns:
        place = "".join(tag for _, tag in turn.tags if tag.startswith(("{\\an", "{\\pos")))
        run = last.get(place, [])
        if runs and (not run or run[-1].text.endswith((".", "!", "?"))):
            run = runs[-1]
        if not run or not _goes_on(run[-1], turn, language):
            runs.append(run := [])
        run.append(turn)
        last[place] = run
    return runs


def _goes_on(before: _Turn, turn: _Turn, language: Language) -> bool:
    gap, text = turn.cue.start - before.cue.end, _LEADING.sub("", turn.text)
    other = turn.speaker not in ("", before.speaker) or turn.lead.startswith(">>")
    other = other or starts_with_name(turn.text) or (_is_title(before.cue) and _is_title(turn.cue))
    aside = _ASIDE.fullmatch(before.text) or _ASIDE.fullmatch(turn.text)
    if before.cue is turn.cue or other or aside or not -_GAP < gap < _LONG_GAP:
        return False
    first = "".join(re.findall(r"^\w+", text))
    title = _is_title(before.cue) or _is_title(turn.cue) or starts_sentence(first, language)
    title = title or before.text.isupper() != text.isupper()
    return text[:1].islower() or (gap < _GAP and not turn.lead and not title)


def _sentences(run: list[_Turn], language: Language) -> Iterator[tuple[str, dict[int, int]]]:
    """Each with how many of its characters lie in which turn."""
    texts = [turn.text for turn in run]
    for at in range(1, len(texts)):  # dots that only carry a sentence into the next cue
        if (rest := _LEADING.sub("", texts[at]))[:1].islower():
            texts[at - 1], texts[at] = _TRAILING.sub("", texts[at - 1]) or texts[at - 1], rest
    ends, done = list(accumulate(len("".join(text.split())) for text in texts)), 0
    for sentence in sentences_of(language.space.join(texts), language):
        shares, end = {}, min(done + len("".join(sentence.split())), ends[-1])
        while done < end:
            at = bisect_right(ends, done)
            shares[at] = min(ends[at], end) - done
            done += shares[at]
        if shares:
            yield sentence, shares


def _shared(text: str, sizes: list[int]) -> Iterator[str]:
    """Where the words run out, the last piece stays on the screen."""
    for at, size in enumerate(sizes):
        cut = at < len(sizes) - 1 and break_near(text, len(text) * size / sum(sizes[at:]))
        yield text[: cut or None].strip()
        text = text[cut or 0 :].strip()


def _lines(
    turn: _Turn, turns: int, done: dict[str, str], language: Language, *, vtt: bool
) -> list[str]:
    text = language.space.join(turn.translation)
    places = _tag_places(turn, text, done)
    whole, width = turn.lead + text + turn.tail, limits_of(language).width
    tags = list(zip(places, (tag for _, tag in turn.tags), strict=True))
    tags += ((offset + len(turn.lead), tag) for offset, tag in turn.word_tags)
    tags = _sort_tags(tags, len(turn.tags))
    # The times are given, so a long translation gets longer lines rather than more of them.
    while len(lines := wrapped(whole, width)) > max(MAX_LINES // turns, 1):
        width += width // 10
    marked, start = [], 0
    for number, line in enumerate(lines or [""], 1):
        start = whole.index(line, start)
        parts, end = [], start + len(line)
        while tags and (tags[0][0] <= end or number >= len(lines)):
            at, tag = tags.pop(0)
            at = min(max(at, start), end)
            parts += [escaped(whole[start:at], vtt=vtt), tag]
            start = at
        marked.append("".join([*parts, escaped(whole[start:end], vtt=vtt)]))
        start = end
    return marked


def _sort_tags(tags: list[tuple[int, str]], outer_count: int) -> list[tuple[int, str]]:
    """Sort by offset. The tags from index `outer_count` on nest inside the others."""

    def get_key(index: int) -> tuple[int, int]:
        offset, tag = tags[index]
        if index < outer_count:
            return offset, 0
        return offset, -1 if tag.startswith("</") else 1

    return [tags[index] for index in sorted(range(len(tags)), key=get_key)]


def _tag_places(turn: _Turn, text: str, done: dict[str, str]) -> list[int]:
    """Around the translation of the words that they enclosed, or else as far into the text."""
    words = [word.span() for word in _WORD.finditer(text)] or [(0, len(text))]
    places = []
    for offset, tag in turn.tags:
        if offset <= 0 or offset >= len(turn.text):
            beyond = offset - len(turn.text)
            places.append(len(text) + beyond if offset > 0 else offset)
        else:
            edges = (span[tag.startswith("</")] for span in words)
            ideal = offset * len(text) / len(turn.text)
            places.append(max([min(edges, key=lambda at: abs(at - ideal)), *places[-1:]]))
    for at, phrase in turn.styled():
        if phrase not in done:  # part of a word
            continue
        wanted, size = done[phrase].strip(" .").lower(), len(_WORD.findall(done[phrase]))
        spans = [(a, b) for first, (a, _) in enumerate(words) for _, b in words[first:][: size + 1]]
        scores = [fuzz.ratio(wanted, text[start:end].lower()) for start, end in spans]
        if max(scores) >= _SAME_PHRASE:
            start, end = spans[scores.index(max(scores))]
            to_the_end = end == words[-1][1] and places[at + 1] >= len(text)
            places[at : at + 2] = start, places[at + 1] if to_the_end else end
        elif places[at] >= places[at + 1]:
            places[at + 1] = next((end for _, end in words if end > places[at]), len(text))
    return [place + len(turn.lead) for place in places]
