"""Translates whole texts: each sentence on its own, and the layout between them as it is."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from earspan.errors import InputError
from earspan.terms.matching import Finder
from earspan.terms.usage import find_phrase
from earspan.text.batches import Settings, translate_tasks
from earspan.text.direction import Direction
from earspan.text.job import Task
from earspan.text.paragraphs import Paragraph, split_lines
from earspan.text.required import share_out
from earspan.text.segmenter import Segmenter, SourceWord, check_text
from earspan.text.translation import CopiedSentence, Forced, SkippedTerm, Translation
from earspan.text.wrap_detection import group_lines


class Order(NamedTuple):
    text: str
    finder: Finder | None = None
    phrases: tuple[str, ...] = ()


class _Section(NamedTuple):
    """A hard-wrapped paragraph, or else lines that are translated as they are."""

    paragraph: Paragraph | None
    parts: list[Task | str]


def translate_texts(
    direction: Direction, orders: Sequence[Order], settings: Settings
) -> list[Translation]:
    layouts = [list(_split_sections(order, direction)) for order in orders]
    sentences = [
        [part for section in sections for part in section.parts if isinstance(part, Task)]
        for sections in layouts
    ]
    for order, tasks in zip(orders, sentences, strict=True):
        if order.phrases and not tasks:
            raise InputError(f"{order.phrases[0]!r} is required of an empty text; remove it")
        if len(tasks) == 1:
            tasks[0] = tasks[0]._replace(phrases=order.phrases)
    done = translate_tasks(direction, (task for tasks in sentences for task in tasks), settings)
    # In a longer text, only the drafts show which sentence each phrase belongs to.
    for order, tasks in zip(orders, sentences, strict=True):
        if order.phrases and len(tasks) > 1:
            drafts = [done[task].text for task in tasks]
            for at, share in enumerate(
                share_out(order.phrases, drafts, direction, settings.vectors)
            ):
                if not all(find_phrase(phrase, drafts[at], direction.target) for phrase in share):
                    tasks[at] = tasks[at]._replace(phrases=share)
    if again := [task for tasks in sentences for task in tasks if task not in done]:
        done |= translate_tasks(direction, again, settings)
    return [
        _assemble_sections(sections, (done[task] for task in tasks))
        for sections, tasks in zip(layouts, sentences, strict=True)
    ]


def _split_sections(order: Order, direction: Direction) -> Iterator[_Section]:
    check_text(order.text)
    groups = group_lines(split_lines(order.text), direction.source)
    for key, lines in groupby(groups, lambda item: None if isinstance(item, str) else item):
        paragraph = key if isinstance(key, Paragraph) else None
        text = paragraph.text if paragraph else "".join(map(str, lines))
        yield _Section(paragraph, list(_layout(order._replace(text=text), direction)))


def _layout(order: Order, direction: Direction) -> Iterator[Task | str]:
    """The text's sentences, and what stands between them in the translation."""
    segmenter = Segmenter(direction.source, order.finder)
    words: list[SourceWord] = []
    for item in segmenter.feed(order.text) + segmenter.flush():
        if isinstance(item, SourceWord):
            words.append(item)
            continue
        if words:
            yield direction.space_before(words[0])
            yield Task(tuple(words), order.finder)
        yield item.layout
        words = []


def _assemble_sections(sections: list[_Section], sentences: Iterator[Translation]) -> Translation:
    translations = []
    for paragraph, parts in sections:
        translation = _concatenate(
            Translation(part) if isinstance(part, str) else next(sentences) for part in parts
        )
        translations.append(paragraph.wrap_translation(translation) if paragraph else translation)
    return _concatenate(translations)


def _concatenate(translations: Iterable[Translation]) -> Translation:
    texts: list[str] = []
    forced: list[Forced] = []
    skipped: list[SkippedTerm] = []
    copied: list[CopiedSentence] = []
    line = 0
    for part in translations:
        texts.append(part.text)
        forced += (term._replace(line=line + term.line) for term in part.forced)
        skipped += (term._replace(line=line + term.line) for term in part.skipped)
        copied += (copy._replace(line=line + copy.line) for copy in part.copied)
        line += part.text.count("\n") + part.text.count("\r") - part.text.count("\r\n")
    return Translation("".join(texts), tuple(forced), tuple(skipped), tuple(copied))
