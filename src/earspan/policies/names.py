"""Policies by name: `NAME[-N][:option=value...]`, or `FILE.py:Class[:option=value...]`."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from earspan.decoding.policy import Policy, Search, search_of
from earspan.errors import EarspanError, InputError, ModelError, first_line
from earspan.models.protocol import Model
from earspan.policies import from_file, learned, published
from earspan.policies.steady import Steady

DEFAULT = "steady"
# A number after the name is the first argument.
POLICIES: dict[str, Callable[..., Policy]] = {
    DEFAULT: Steady,
    "wait": published.WaitK,
    "wait-lag": published.WaitLag,
    "agreement": published.Agreement,
    "attention": published.Attention,
    "confidence": published.Confidence,
    "wait-if-worse": published.WaitIfWorse,
    "wait-if-diff": published.WaitIfDiff,
    "retranslation": published.Retranslation,
    "imitation": learned.Imitation,
    "agent": learned.Agent,
    "segments": published.WholeSegments,
    "sentences": published.WholeSentences,
}
_BUILT_IN = re.compile(r"(?P<name>[a-z-]*[a-z])(?:-(?P<number>[\d.]{1,9}))?(?P<options>:.*)?")
_FROM_FILE = re.compile(r"(?P<file>.+?\.py):(?P<name>\w+)(?P<options>:.*)?", re.IGNORECASE)
_SEARCH_OPTIONS = [field.name for field in fields(Search)]


def find_policy(policy: Policy | str | None) -> Policy:
    """A name with a file in it runs that file: never pass one on from a stranger."""
    if policy is None:
        return Steady()
    if isinstance(policy, str):
        if match := _FROM_FILE.fullmatch(policy.strip()):
            file = Path(match["file"]).expanduser()
            own = from_file.load_class(file, match["name"])
            return from_file.FromFile(_build(policy, own, match["options"]), file)
        match = _BUILT_IN.fullmatch(policy.strip().lower())
        if match and (make := POLICIES.get(match["name"])):
            make = partial(make, _number(policy, match["number"])) if match["number"] else make
            return _build(policy, make, match["options"])
    elif isinstance(policy, type):
        raise InputError(f"the policy is a class; give an instance, as in {policy.__name__}()")
    elif isinstance(policy, Policy):
        return policy
    names = ", ".join("wait-K" if name == "wait" else name for name in POLICIES)
    raise InputError(f"unknown policy {policy!r}; give one of {names}, or FILE.py:Class")


def policy_for(model: Model, chosen: Policy | None) -> Policy:
    """The chosen policy, else the one that the model was trained for, else the default."""
    if chosen is not None:
        return chosen
    name = model.description.policy or DEFAULT
    if _FROM_FILE.fullmatch(name.strip()):  # a model's files must not get code run
        raise ModelError(f"{model.description.name} names a file as its policy; give another one")
    return find_policy(name)


def follows_lag(name: str, policy: Policy) -> bool:
    """Whether the lag can matter to a policy on text. It may to any of the user's own."""
    return (
        isinstance(policy, from_file.FromFile)
        or search_of(policy).bounded
        or name.strip().lower().startswith((DEFAULT, "wait-lag"))
    )


def with_digest(name: str) -> str:
    """The name, and for a policy from a file, that file's hash."""
    match = _FROM_FILE.fullmatch(name.strip())
    return f"{name}@{from_file.digest(Path(match['file']).expanduser())}" if match else name


def _build(label: str, make: Callable[..., Policy], written: str | None) -> Policy:
    options = dict(_option(label, part) for part in (written or "").split(":")[1:])
    try:
        own = inspect.signature(make).parameters
    except ValueError:
        raise InputError(f"the policy {label!r} takes no number; leave it out") from None
    if unknown := [key for key in options if key not in own and key not in _SEARCH_OPTIONS]:
        known = ", ".join(dict.fromkeys([*own, *_SEARCH_OPTIONS]))
        raise InputError(f"the policy {label!r} has no option {unknown[0]}; it has {known}")
    unset = [key for key, one in own.items() if one.default is one.empty and key not in options]
    if unset:
        raise InputError(f"the policy {label!r} needs a value for {unset[0]}, as in wait-3")
    try:
        policy = make(**{key: value for key, value in options.items() if key in own})
    except EarspanError:
        raise
    except Exception as error:
        raise InputError(f"cannot make the policy {label!r}: {first_line(error)}") from error
    settings: dict[str, Any] = {key: value for key, value in options.items() if key not in own}
    search = replace(search_of(policy), **settings)
    return published.Searching(policy, search) if settings else policy


def _option(label: str, part: str) -> tuple[str, float]:
    key, _, value = part.partition("=")
    return key.strip().replace("-", "_"), _number(label, value)


def _number(label: str, text: str) -> float:
    if re.fullmatch(r"\s*-?\d{0,9}\.?\d{0,9}\s*", text):
        with suppress(ValueError):
            return float(text) if "." in text else int(text)
    raise InputError(f"the policy {label!r} has {text!r} where a number belongs, as in beam=4")
