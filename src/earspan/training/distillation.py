"""Puts a teacher's translations in the place of the references (Kim and Rush 2016)."""

from collections.abc import Sequence

from earspan.text.translator import Translator
from earspan.training.corpus import Pair, log

_BLOCK = 5000  # lines between notices


def distilled(pairs: Sequence[Pair], teacher: Translator, beam: int) -> list[Pair]:
    lines, beam = [line for line, _ in pairs], 1 if teacher.models[0].parallel else beam
    outputs: list[str] = []
    for start in range(0, len(lines), _BLOCK):
        outputs += teacher.translate_all(lines[start : start + _BLOCK], beam=beam)
        log.info(f"translated {len(outputs):,} of {len(lines):,} lines to learn from")
    return [
        (line, " ".join(output.split()) or reference)
        for (line, reference), output in zip(pairs, outputs, strict=True)
    ]
