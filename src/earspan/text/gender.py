"""A noun's gender: from its shape, or else from the model."""

from functools import lru_cache

from earspan.decoding.scoring import log_probabilities
from earspan.terms.genders import MASCULINE, PLURAL, known_gender
from earspan.text.direction import Direction

# The text before the noun for each gender, and the word after it.
_FRAMES = {"de": (("Dieser", "Diese", "Dieses"), "ist"), "fr": (("Il y a un", "Il y a une"), "qui")}
_MARGIN = 0.75  # nats


@lru_cache(maxsize=4096)
def gender_of(direction: Direction, noun: str) -> int | None:
    """The model tells by the word after which it finds the noun likeliest, with nothing to copy."""
    code = direction.target.code
    if (gender := known_gender(noun, code)) is not None:
        return None if gender == PLURAL else gender
    encode, (leads, verb) = direction.model.tokenizer.encode_target, _FRAMES[code]
    own = encode(f"{noun.split('-')[-1 if code == 'de' else 0]} {verb}")
    request = direction.request(direction.tokens("The" if code == "de" else "A"))
    scores = log_probabilities(
        direction.model, request, [encode(one) + own for one in leads], len(own)
    )
    if code == "de" and noun.endswith("er"):
        scores[MASCULINE] += _MARGIN
    second, best = sorted(range(len(scores)), key=scores.__getitem__)[-2:]
    return best if scores[best] - scores[second] >= _MARGIN else None
