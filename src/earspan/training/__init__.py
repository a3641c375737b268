"""Trains translation models, and prepares their data. Needs the `train` extra."""

from importlib.util import find_spec

from earspan.errors import InputError

if _missing := [
    name for name in ("torch", "fasttext", "pypinyin", "sacrebleu") if not find_spec(name)
]:
    raise InputError(
        f"training needs {', '.join(_missing)}; in a clone of Earspan, run pip install '.[train]'"
    )
