"""Notices on standard error, and a progress bar where that is a terminal."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_PARTS = 1000


@contextmanager
def progress_bar(
    title: str, total: int | None, *, wanted: bool = True
) -> Iterator[Callable[[int], None]]:
    """Gives a function that advances the bar."""
    if not wanted or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), redirect_stdout=False, transient=True) as bar:
        task = bar.add_task(escape(title), total=total)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def share_bar(title: str, *, wanted: bool = True) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share of the work that is done."""
    shown = 0
    with progress_bar(title, _PARTS, wanted=wanted) as advance:

        def show(share: float) -> None:
            nonlocal shown
            advance(int(share * _PARTS) - shown)
            shown = int(share * _PARTS)

        yield show


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A progress bar replaces sys.stderr while it shows, so the stream is not kept.
        with suppress(OSError):  # it may be redirected to a full disk
            print(f"earspan: {record.getMessage()}", file=sys.stderr)


@contextmanager
def notices() -> Iterator[None]:
    """Shows what the library logs."""
    logger, handler = logging.getLogger("earspan"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
