"""Loads `--glossary` for any command, and tells the user what its file says twice or not at all."""

import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from earspan.errors import GlossaryWarning, InputError
from earspan.languages import LANGUAGES, find_languages, find_spoken

if TYPE_CHECKING:
    from earspan.terms.glossary import Glossary


def load_glossary(files: Sequence[Path] | None, source: str, targets: str) -> Glossary | None:
    if not files:
        return None
    from earspan.cli.display import printable
    from earspan.terms.glossary import Glossary

    with warnings.catch_warnings(action="ignore", category=GlossaryWarning):
        glossary = Glossary.load(files, source, targets)
    for notice in glossary.notices:
        print(printable(f"earspan: {notice}"), file=sys.stderr)
    return glossary


def load_spoken_glossary(
    files: Sequence[Path] | None, source: str, targets: str, *, direct: bool
) -> Glossary | None:
    """Its terms are in the first language of `source`, or in Whisper's English."""
    if not files:
        return None
    spoken = [LANGUAGES["en"]] if direct else find_spoken(source)
    if not spoken:
        raise InputError(
            "a glossary needs its terms' language; name it first of those spoken: --from en,de"
        )
    if direct and find_languages(targets) == spoken:
        raise InputError("--direct into English cannot keep to a glossary; leave one of them out")
    return load_glossary(files, spoken[0].code, targets)
