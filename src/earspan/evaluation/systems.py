"""The settings that a sweep compares."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from earspan.errors import InputError
from earspan.policies import Policy, find_policy
from earspan.policies.names import DEFAULT, follows_lag, with_digest
from earspan.text.stream import check_lag

OFFLINE = "offline"
TERM_METHODS = ("glossary", "require", "grid", "dba")
BASELINE_BEAM = 10  # of grid and dba
_LIST = re.compile(r"(?<=[-=])(-?[\d.]+(?:,\s*-?[\d.]+)+)(?=:|$)")


@dataclass(frozen=True)
class System:
    """The policy `offline` is the same models with each reference sentence given whole."""

    policy: Policy | str = DEFAULT
    lag: float | None = None  # by default, the stream's own
    repair: bool = False
    curve: str = ""  # the plot joins the systems that share one
    terms: str = ""  # how the set's terms are enforced, if they are: one of TERM_METHODS

    def __post_init__(self) -> None:
        live = self.policy != OFFLINE
        if self.terms not in ("", *TERM_METHODS[: 1 if live else None]):
            raise InputError(
                f"{self.terms!r} is no way to enforce terms; give glossary or, offline, "
                + ", ".join(TERM_METHODS[1:])
            )

    @property
    def name(self) -> str:
        named = self.policy if isinstance(self.policy, str) else type(self.policy).__name__
        return self._described(named)

    @property
    def signature(self) -> str:
        policy = self.policy
        if isinstance(policy, str):
            return self._described(with_digest(policy))
        return self._described(f"{type(policy).__name__}{getattr(policy, '__dict__', '')}")

    def _described(self, policy: str) -> str:
        parts = [
            policy,
            f"lag={self.lag:g}" if self.lag else "",
            "repair" * self.repair,
            self.terms,
        ]
        return " ".join(filter(None, parts))


def distinct_names(systems: Sequence[System]) -> Iterator[str]:
    """Two policy objects of one class become `Confident` and `Confident #2`."""
    seen: Counter[str] = Counter()
    for name in (system.name for system in systems):
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"


def expand(
    policies: Sequence[str], lags: Sequence[float], *, speech: bool = False, repair: bool = False
) -> list[System]:
    """Every combination, where a number in a name may be a list: `wait-1,3,5`.

    With `repair`, each system runs without repairs and with them.
    """
    systems: dict[str, System] = {}
    for written in [policies] if isinstance(policies, str) else policies:
        parts = _LIST.split(written.strip())
        choices = [part.split(",") if at % 2 else [part] for at, part in enumerate(parts)]
        names = ["".join(map(str.strip, chosen)) for chosen in product(*choices)]
        for repairing, name in product([False, True][: 1 + repair], names):
            if name.lower() == OFFLINE:
                continue
            policy = find_policy(name)  # now, so that a mistake does not wait for the first results
            swept = lags and (speech or follows_lag(name, policy))
            curve = written.strip() + ", repair" * repairing
            for lag in map(check_lag, lags) if swept else [None]:
                system = System(name, lag, repairing, curve)
                systems.setdefault(system.name, system)
    return list(systems.values())


def with_terms(systems: Sequence[System], methods: Sequence[str]) -> list[System]:
    """An offline system for each method, and each live one both without and with the glossary."""
    offline = [System(OFFLINE, terms=method) for method in dict.fromkeys(methods)]
    live = [
        replace(one, terms="glossary", curve=f"{one.curve or one.name}, glossary")
        for one in (systems if "glossary" in methods else ())
    ]
    return [*offline, *systems, *live]
