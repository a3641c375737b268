"""Opens a converted folder as the kind of model that its description says."""

from pathlib import Path

from earspan.models.description import Description
from earspan.models.editing import Editor
from earspan.models.parallel import Grouped, Planned
from earspan.models.pointing import Pointing
from earspan.models.protocol import Model
from earspan.models.runtime import CpuModel


def open_model(folder: Path, threads: int) -> Model:
    model = Description.load(folder)
    if model.parallel:
        return (Editor if model.edits else Planned if model.chunks else Grouped)(folder, threads)
    return (Pointing if model.points else CpuModel)(folder, threads)
