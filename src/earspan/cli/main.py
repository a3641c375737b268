"""The `earspan` command: the only place that turns an error into an exit."""

import errno
import io
import os
import sys
from typing import Annotated

import typer

from earspan.cli import chunks, corpus, demo, evaluate, live, models, path, serve, train, translate
from earspan.errors import EarspanError, first_line

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command()(live.live)
app.command()(translate.translate)
app.command()(serve.serve)
app.command("eval")(evaluate.evaluate)
app.command()(path.path)
app.command()(chunks.chunks)
app.command()(train.train)
app.add_typer(corpus.app, name="corpus")
app.add_typer(models.app, name="models")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"earspan {version('earspan')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Translate live speech and text on an ordinary CPU."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        app(prog_name="earspan")
    except EarspanError as error:
        sys.exit(f"earspan: {error}")
    except OSError as error:
        # Whatever could not be written would fail again, noisily, as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        fix = "free some space" if error.errno in _FULL else "check the name and its permissions"
        sys.exit(f"earspan: {error.filename or 'the output'}: {first_line(error)}; {fix}")
