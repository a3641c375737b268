"""The Ray actor: a worker's process, which holds one object and runs its methods."""

import os
from collections.abc import Callable
from importlib.metadata import version
from tempfile import TemporaryDirectory
from typing import Any

from earspan.models import choices


class Host:
    def version(self) -> str:
        return version("earspan")

    def start(self, make: Callable[[], object], defaults: dict[str, str]) -> None:
        """`defaults` are the models that the user has chosen, which hold here too."""
        if defaults != choices.load():
            self._config = TemporaryDirectory(prefix="earspan")
            os.environ["EARSPAN_CONFIG"] = self._config.name
            for pair, name in defaults.items():
                choices.choose(pair, name)
        self._held = make()

    def call(self, method: str, *arguments: object) -> Any:
        return getattr(self._held, method)(*arguments)
