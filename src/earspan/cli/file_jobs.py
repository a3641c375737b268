"""Works through the files of `earspan translate`. One that fails stops no other."""

import logging
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from earspan.cli.progress import progress_bar, share_bar
from earspan.errors import InputError, first_line
from earspan.files.copy_notices import CopyNotices
from earspan.files.freshness import Freshness, InputVersion
from earspan.files.job import Job, OwnWorker, Workers
from earspan.files.journal import Journal
from earspan.files.markdown import CodeMask, is_markdown
from earspan.files.naming import Order, kind_of
from earspan.files.review import Review
from earspan.files.subtitles import read_subtitles
from earspan.files.tasks import Progress, Recipe
from earspan.files.text import get_display_name, open_lines, read_phrases
from earspan.files.text_job import join_wrapped_lines, translate_sources
from earspan.files.timed import Output, translate_recording, translate_subtitles
from earspan.files.transcripts import FORMATS
from earspan.languages import Language
from earspan.saving import claimed, is_stream, replacing
from earspan.text.paragraphs import Paragraph

log = logging.getLogger("earspan")


@dataclass(frozen=True)
class Choices:
    spoken: list[Language]
    ending: str | None
    require: list[str]
    require_file: Path | None
    review: Path | None


def workers_for(recipe: Recipe, cluster: str | None) -> AbstractContextManager[Workers]:
    if cluster is None:
        return nullcontext(OwnWorker(recipe))
    from earspan.cluster.files import ClusterWorkers

    return closing(ClusterWorkers(cluster, recipe))


class _Outputs(ExitStack):
    """What one job writes. The first that is a file has the journal beside it."""

    def __init__(self) -> None:
        super().__init__()
        self.journal: Journal | None = None

    def open(self, path: Path | None) -> IO[str]:
        if not path:
            return sys.stdout
        folder = None if is_stream(path) else self.enter_context(claimed(path))
        if folder and not self.journal:
            self.journal = self.enter_context(Journal(folder / "journal"))
        return self.enter_context(replacing(path, folder))


class Desk:
    def __init__(self, choices: Choices, workers: Workers) -> None:
        self._choices, self._workers = choices, workers

    def work(self, orders: list[Order], *, named: bool, overwrite: bool) -> None:
        """Unless the user has `named` the one output, names were made up."""

        def failed(order: Order, progress: Progress) -> bool:
            try:
                self._translate(order, progress, made_up=not named, overwrite=overwrite)
            except (InputError, FileNotFoundError, PermissionError) as error:
                if len(orders) == 1:
                    raise
                known = isinstance(error, InputError)
                log.error(error if known else f"{order.file}: {first_line(error)}")
                return True
            return False

        def in_turn() -> Iterator[bool]:
            for number, order in enumerate(orders, 1):
                title = order.file.name + f" ({number} of {len(orders)})" * (len(orders) > 1)
                # On a terminal that shows the translation, the translation is the progress.
                shown = all(order.outputs.values()) or not sys.stdout.isatty()
                with share_bar(title, wanted=shown) as progress:
                    yield failed(order, progress)

        def side_by_side() -> Iterator[bool]:
            readers = ThreadPoolExecutor(self._workers.count + 1, "file")
            try:
                with progress_bar(f"{len(orders):,} files", len(orders)) as advance:
                    jobs = [readers.submit(failed, order, lambda _: None) for order in orders]
                    for job in as_completed(jobs):
                        yield job.result()
                        advance(1)
            finally:  # those that run end when their workers are closed
                readers.shutdown(wait=False, cancel_futures=True)

        several = len(orders) > 1 and self._workers.count > 1
        if count := sum(side_by_side() if several else in_turn()):
            raise InputError(f"{count} of {len(orders)} files could not be translated")

    def _translate(
        self, order: Order, progress: Progress, *, made_up: bool, overwrite: bool
    ) -> None:
        file, outputs = order
        version = InputVersion(file) if made_up and any(outputs.values()) else None
        stale_paths = [] if overwrite or not version else _remove_existing(order, version)
        for path in filter(None, outputs.values() if version else ()):
            path.parent.mkdir(parents=True, exist_ok=True)
        if kind_of(file) != "recording":
            work = self._text if kind_of(file) == "text" else self._subtitles
            for at, (target, output) in enumerate(outputs.items()):
                with _Outputs() as opened:
                    work(file, target, output, opened, _part(progress, at, len(outputs)))
                if version and output:
                    version.record_output(output)
        elif outputs:
            self._recording(order, version, progress)
        if made_up and outputs:
            log.info(f"wrote {', '.join(map(str, outputs.values()))}")
        if stale_paths:
            raise InputError(
                f"{', '.join(map(str, stale_paths))}: stale, as {file} has changed, and kept in "
                "case it was edited by hand; update it, delete it, or give --overwrite"
            )

    def _text(
        self, file: Path, target: Language, path: Path | None, opened: _Outputs, progress: Progress
    ) -> None:
        choices, source = self._choices, self._choices.spoken[0]
        lines, size = open_lines(file, source)
        opened.enter_context(closing(lines))
        sink = opened.open(path)
        review = Review(opened.open(choices.review), source) if choices.review else None
        notices = CopyNotices(get_display_name(file), source, target)
        mask = CodeMask(list(filter(None, lines))) if is_markdown(file) else None
        sources, phrases = self._group_lines(mask.masked_lines if mask else lines, target, path)
        job = Job(self._workers, opened.journal)
        for block in translate_sources(job, target, sources, phrases, size, progress):
            for item in block:
                text = item.translation.text
                sink.write(mask.restore_lines(text, item.line_number - 1) if mask else text)
                for sentence in item.translation.copied:
                    notices.add(f"line {item.line_number + sentence.line}", sentence)
                if review:
                    review.add(item)
            sink.flush()
        notices.log_total()

    def _group_lines(
        self, lines: Iterable[str | None], target: Language, output: Path | None
    ) -> tuple[Iterable[str | Paragraph | None], list[list[str]]]:
        """Return the texts to translate, and the required phrases of each."""
        choices = self._choices
        if choices.require:
            return ["".join(filter(None, lines))], [choices.require]
        if choices.require_file:
            texts = list(filter(None, lines))
            return texts, read_phrases(choices.require_file, texts, target)
        is_interactive = not output or is_stream(output)
        return join_wrapped_lines(lines, choices.spoken[0], is_interactive=is_interactive), []

    def _subtitles(
        self, file: Path, target: Language, path: Path | None, opened: _Outputs, progress: Progress
    ) -> None:
        source = self._choices.spoken[0]
        subtitles = read_subtitles(file, [source.code])
        output = self._output(path, "vtt" if subtitles.vtt else "srt", opened)
        job = Job(self._workers, opened.journal)
        translate_subtitles(subtitles, (source, target), job, output, progress)

    def _recording(self, order: Order, version: InputVersion | None, progress: Progress) -> None:
        from earspan.speech.media import Media

        media = Media(str(order.file), self._choices.spoken)
        with _Outputs() as opened:
            outputs = {one: self._output(to, "srt", opened) for one, to in order.outputs.items()}
            job = Job(self._workers, opened.journal)
            damage = translate_recording(media, job, outputs, progress)
        for path in order.outputs.values():
            if version and path:
                version.record_output(path, is_complete=not damage)
        if damage:
            raise damage

    def _output(self, path: Path | None, usual: str, opened: _Outputs) -> Output:
        own = path.suffix[1:].lower() if path else ""
        if own and own not in FORMATS and not self._choices.ending:
            raise InputError(f"cannot write {path}; end its name in .{', .'.join(FORMATS)}")
        kind = self._choices.ending or own or usual
        if own in FORMATS and own != kind:
            raise InputError(f"{path} is not named for --format {kind}; leave that out")
        return Output(opened.open(path), kind)


def _remove_existing(order: Order, version: InputVersion) -> list[Path]:
    """Remove from `order.outputs` the files that must not be replaced. Return the stale ones."""
    stale_paths = []
    for language, path in list(order.outputs.items()):
        if not path or not path.exists():
            continue
        freshness = version.check_output(path)
        if freshness is Freshness.REPLACEABLE:
            log.info(f"{path} is out of date; translating {order.file} again")
            continue
        del order.outputs[language]
        if freshness is Freshness.STALE:
            stale_paths.append(path)
        else:
            log.info(f"{path} is there already; --overwrite replaces it")
    return stale_paths


def _part(progress: Progress, at: int, count: int) -> Progress:
    return lambda share: progress((at + share) / count)
