"""`restricted`: LeCA, its editor and word vectors, one after the other into one folder."""

from dataclasses import replace
from pathlib import Path

from earspan.models.description import EDITOR_FOLDER
from earspan.training.settings import Settings

_LECA_SHARE = 0.4  # of the time; the editor's steps take longer


def stages_of(settings: Settings) -> list[tuple[Settings, float]]:
    """Each run that a recipe is made of, and its share of the time."""
    if settings.recipe != "restricted":
        return [(settings, 1)]
    out = Path(settings.out).expanduser().resolve()
    leca = replace(settings, recipe="leca")
    editor = replace(settings, layers=None, width=None, vocabulary=None)
    editor = replace(editor, recipe="levenshtein", init=out, out=out / EDITOR_FOLDER)
    timed = settings.minutes or not settings.steps
    return [
        (replace(one, minutes=max(share * settings.seconds / 60, 0.01)) if timed else one, share)
        for one, share in ((leca, _LECA_SHARE), (editor, 1 - _LECA_SHARE))
    ]
