"""How well translations keep to their terms."""

from collections import Counter
from collections.abc import Iterator, Sequence

from earspan.evaluation.instances import Instance
from earspan.evaluation.measures import Measure, quality, ratio
from earspan.languages import Language
from earspan.terms.usage import usage


def term_measures(
    instances: Sequence[Instance], language: Language
) -> Iterator[tuple[str, Measure]]:
    """Term use is as in Dinu et al. 2019, and the other two scores as at WAT 2022."""
    used, exact, consistent = [], [], []
    for one in instances:
        text, lower = one.prediction, one.prediction.lower()
        wanted = Counter(one.terms)
        uses = literal = 0
        for (forms, plural), count in wanted.items():
            found = (usage(form, language, plural=plural).find(text) for form in forms)
            uses += min(len({start for places in found for start, _ in places}), count)
            literal += count * any(form.lower() in lower for form in forms)
        used.append((uses, len(one.terms)))
        exact.append((literal, len(one.terms)))
        consistent.append(literal == len(one.terms))
    yield "term use", ratio(used, 100)
    yield "term use, exact", ratio(exact, 100)
    with_terms = zip(consistent, instances, strict=True)
    yield "consistency", ratio([(ok, 1) if one.terms else (0, 0) for ok, one in with_terms], 100)
    kept = [one.prediction * ok for ok, one in zip(consistent, instances, strict=True)]
    yield "final score", quality("BLEU", kept, [one.reference for one in instances], language)
