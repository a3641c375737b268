"""One system's results on a test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from earspan.decoding import latency
from earspan.evaluation import measures
from earspan.evaluation.instances import Instance
from earspan.evaluation.measures import Measure
from earspan.evaluation.term_scores import term_measures
from earspan.languages import Language


@dataclass(frozen=True)
class Result:
    name: str
    instances: Sequence[Instance]
    language: Language
    setting: str = ""  # what was run on what
    curve: str = ""
    talks: bool = False  # whether the sentences were cut from longer streams
    longest_wait: float | None = None

    @property
    def lag_name(self) -> str:
        return "StreamLAAL" if self.talks else "LAAL"

    @cached_property
    def measures(self) -> dict[str, Measure]:
        instances, language, lag = self.instances, self.language, self.lag_name
        texts = [one.prediction for one in instances], [one.reference for one in instances]
        found = {name: measures.quality(name, *texts, language) for name in ("BLEU", "chrF")}
        if any(one.heard is not None for one in instances):
            found["WER"] = measures.word_error_rate(instances)
        if any(one.terms for one in instances):
            found.update(term_measures(instances, language))
        for name in latency.METRICS:
            found[lag if name == "LAAL" else name] = measures.mean_latency(
                name, instances, language
            )
        if any(one.elapsed for one in instances):
            found[f"{lag} CA"] = measures.mean_latency("LAAL", instances, language, "elapsed")
        if any(one.shown for one in instances):
            found["EVS"] = measures.ratio([(sum(one.spans), len(one.spans)) for one in instances])
            found[f"{lag} shown"] = measures.mean_latency("LAAL", instances, language, "shown")
            found["erasure"] = measures.ratio([(one.erased, len(one.delays)) for one in instances])
        if any(one.repaired for one in instances):
            found.update(measures.repair_measures(instances, language))
        return found

    @cached_property
    def scores(self) -> dict[str, float]:
        scores = {name: float(measure.value) for name, measure in self.measures.items()}
        return scores | ({"longest wait": self.longest_wait} if self.longest_wait else {})

    @property
    def signature(self) -> str:
        unit = "char" if self.language.word_characters else "word"
        metrics = (self.measures[name].signature for name in ("BLEU", "chrF"))
        return "|".join(filter(None, [self.setting, f"unit:{unit}", *metrics]))
