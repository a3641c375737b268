"""`earspan models`."""

import sys
from typing import Annotated

import typer

from earspan.cli import options
from earspan.errors import InputError

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _models(context: typer.Context) -> None:
    """List, fetch and remove models, and choose a pair's default."""
    if not context.invoked_subcommand:
        list_models()


@app.command("list")
def list_models() -> None:
    """Show the models that are ready to use offline."""
    from earspan.models import store

    cached = store.cached_models()
    for model, size in cached:
        print(f"{model.name:<36} {model.precision:<8} {size / 1e6:>5.0f} MB  {model.revision[:12]}")
    if not cached:
        print("No models yet; try `earspan models fetch --from en --to de`.", file=sys.stderr)


@app.command()
def pairs() -> None:
    """Show each pair's default model. Other pairs go through English."""
    from earspan.models import catalogue, choices

    chosen = choices.load()
    for pair, name in sorted((catalogue.MODELS | chosen).items()):
        print(f"{pair.replace('>', ' to '):<14} {name}{'  (your choice)' * (pair in chosen)}")


@app.command()
def fetch(
    names: Annotated[list[str] | None, typer.Argument(help="Hub names or folders.")] = None,
    source: Annotated[str, typer.Option("--from", metavar="LANG", help="With --to: a pair.")] = "",
    targets: Annotated[
        list[str] | None, typer.Option("--to", metavar="LANGS", help="Such as de,fr.")
    ] = None,
    speech: Annotated[bool, typer.Option("--speech", help="Fetch the recogniser too.")] = False,
) -> None:
    """Download and prepare models ahead of time, or update them."""
    from earspan.languages import find_language, find_languages
    from earspan.models import catalogue, store

    if bool(source) != bool(targets) or not (names or source or speech):
        raise InputError("name a model, or a pair with both --from and --to")
    wanted = [*(names or []), *[catalogue.DEFAULT_RECOGNIZER] * speech]
    for target in find_languages(",".join(targets)) if targets else []:
        wanted += [str(leg.model) for leg in catalogue.route(find_language(source), target)]
    for name in dict.fromkeys(wanted):
        for member in _members(name):
            store.fetch(member, update=True)
        print(f"{name} is ready")


@app.command()
def remove(names: Annotated[list[str], typer.Argument(help="As `list` shows them.")]) -> None:
    """Delete prepared models from the cache."""
    from earspan.models import store

    for name in names:
        for member in _members(name):
            store.remove(member)
        print(f"{name} is removed")


@app.command()
def use(
    name: Annotated[str, typer.Argument(help="A folder or a hub name.")],
    source: Annotated[
        str, typer.Option("--from", metavar="LANG", help="With --to: the pair.")
    ] = "",
    target: Annotated[
        str, typer.Option("--to", metavar="LANG", help="Unless it has but one.")
    ] = "",
) -> None:
    """Make a model the default for its pair of languages."""
    from earspan.models import choices, store
    from earspan.text.translator import Translator

    if not source or not target:
        pairs = [tag.split(">") for tag in store.load(name).description.tags if ">" in tag]
        if len(pairs) != 1 or source or target:
            raise InputError(f"say which pair {name} is to serve, with both --from and --to")
        ((source, target),) = pairs
    translator = Translator(source, target, name)  # which refuses a model that cannot serve it
    choices.choose(f"{translator.source.code}>{translator.target.code}", store.locate(name)[0])
    print(f"{translator.source.name} to {translator.target.name} now uses {name}")


@app.command()
def reset(source: options.Source, target: options.Target) -> None:
    """Give a pair its original default model back."""
    from earspan.languages import find_language
    from earspan.models import choices

    read, written = find_language(source), find_language(target)
    choices.choose(f"{read.code}>{written.code}", None)
    print(f"{read.name} to {written.name} has its original default")


def _members(name: str) -> list[str]:
    """The cache holds a set's models one by one."""
    from earspan.models.sets import member_folders

    return [str(folder) for folder in member_folders(name)] or [name]
