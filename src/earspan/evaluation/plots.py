"""Quality against lag, and one sentence's path of reads and writes."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from earspan.errors import InputError
from earspan.evaluation.systems import OFFLINE
from earspan.evaluation.timeline import TimedWord
from earspan.policies.names import DEFAULT

FORMATS = (".png", ".svg", ".pdf")
_MARKERS = "s^vDPX<>*"


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot draw into {path}; give a name that ends in {', '.join(FORMATS)}")


@contextmanager
def _figure(path: Path, width: float, height: float) -> Iterator[Figure]:
    check_format(path)
    # A $ in the user's text is not mathematics.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # an SVG viewer finds a font that has it
        matplotlib.rcParams["svg.fonttype"] = "none"
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        figure.savefig(path, dpi=110)


def plot_curves(reports: Sequence[Mapping[str, Any]], path: Path) -> None:
    """A panel for each report, as `results.json` holds it."""
    curves = dict.fromkeys(_curve(one) for report in reports for one in report["systems"])
    colours = cycle(f"C{index}" for index in range(10))
    styles: dict[str, dict[str, Any]] = {
        curve: {"color": next(colours), "marker": marker, "linewidth": 1, "markersize": 4}
        for curve, marker in zip((one for one in curves if one != OFFLINE), cycle(_MARKERS))
    }
    styles[DEFAULT] = {"color": "black", "marker": "o", "linewidth": 2.2, "zorder": 3}
    with _figure(path, 3 + 4 * len(reports), 4.4) as figure:
        handles: dict[str, Any] = {}
        for axes, report in zip(
            figure.subplots(1, len(reports), squeeze=False)[0], reports, strict=True
        ):
            _draw_curves(axes, report, styles)
            lines, labels = axes.get_legend_handles_labels()
            handles.update(zip(labels, lines, strict=True))
        figure.legend(
            handles.values(), handles.keys(), loc="outside right center", frameon=False, fontsize=9
        )


def _curve(system: Mapping[str, Any]) -> str:
    return str(system["curve"] or system["name"])


def _draw_curves(axes: Axes, report: Mapping[str, Any], styles: dict[str, dict[str, Any]]) -> None:
    # Speech sets are too small for a stable BLEU.
    quality = "chrF" if report["unit"] == "seconds" else "BLEU"
    lag = "LAAL" if "LAAL" in report["systems"][0]["scores"] else "StreamLAAL"
    points: dict[str, list[tuple[float, float]]] = {}
    for system in report["systems"]:
        points.setdefault(_curve(system), []).append(
            (system["scores"][lag], system["scores"][quality])
        )
    for curve, line in points.items():
        if curve == OFFLINE:
            axes.axhline(line[0][1], color="grey", linestyle="--", linewidth=1, label=OFFLINE)
        elif curve.startswith(f"{OFFLINE} "):
            axes.axhline(line[0][1], color=styles[curve]["color"], linestyle="--", label=curve)
        else:
            label = f"{DEFAULT} (default)" if curve == DEFAULT else curve.lstrip("_")[-40:]
            axes.plot(*zip(*sorted(line), strict=True), label=label, **styles[curve])
    axes.set(title=report["name"], xlabel=f"{lag}, {report['unit']}", ylabel=quality)
    axes.grid(alpha=0.25)


def plot_path(source: Sequence[str], words: Sequence[TimedWord], title: str, path: Path) -> None:
    """A step to the right reads a word, and a step down writes one."""
    corners = [(0.0, 0)]
    for row, word in enumerate(words):
        corners += [(word.written.fed, row), (word.written.fed, row + 1)]
    corners.append((len(source), len(words)))
    with _figure(path, 3 + 0.35 * len(source), 2.5 + 0.3 * len(words)) as figure:
        axes = figure.subplots()
        ideal = [0, len(source)], [0, len(words)]
        axes.plot(*ideal, color="grey", linestyle=":", label="no lag")
        axes.plot(
            *zip(*corners, strict=True),
            color="C0",
            linewidth=2.5,
            label="READ → WRITE ↓",
            clip_on=False,
        )
        for axis, labels in ((axes.xaxis, source), (axes.yaxis, [word.text for word in words])):
            axis.set_ticks(
                [index + 0.5 for index in range(len(labels))], [one.strip()[:30] for one in labels]
            )
            axis.set_ticks(range(len(labels) + 1), minor=True)
        axes.set(xlim=(0, len(source)), ylim=(max(len(words), 1), 0))
        axes.xaxis.tick_top()
        axes.tick_params(which="both", length=0)
        axes.tick_params(axis="x", labelrotation=90)
        axes.grid(which="minor", alpha=0.25)
        axes.legend(loc="lower left")
        figure.supxlabel(title, fontsize=10)
