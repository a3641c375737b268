"""The output layer: estimates pick candidates, which are then scored exactly."""

import math

from earspan.models.kernels.pointwise import exp
from earspan.models.kernels.products import multiply, multiply_part, prepare
from earspan.models.kernels.records import (
    CHUNK,
    FLOAT,
    LANES,
    POOL,
    VOCABULARY_BLOCK,
    Choice,
    Head,
    Matrix,
)
from earspan.models.kernels.vectors import (
    Pointer,
    above,
    count_bits,
    floats,
    full,
    inlined,
    int8s,
    int32s,
    int64s,
    kernel,
    largest,
    load,
    lowest_bit,
    maximum,
    multiply_add,
    only_first,
    prefetch,
    record,
    store,
    total,
)

_NONE = -math.inf
_HALVINGS = 48
_AHEAD = 6  # candidates whose vectors are being fetched


@kernel
def choose(choice: Choice) -> None:
    head = record(Head, choice.head, 0)
    for start in range(choice.start, choice.stop, CHUNK):
        _choose_chunk(choice, head, start, min(choice.stop - start, CHUNK))


@kernel
def _choose_chunk(choice: Choice, head: Head, start: int, rows: int) -> None:
    estimator = record(Matrix, head.estimator, 0)
    limits = floats(choice.scratch)
    counts, values = int32s(limits + CHUNK), limits + 2 * CHUNK
    tokens, estimates = int32s(values + CHUNK * POOL), values + 2 * CHUNK * POOL
    reduced = estimates + CHUNK * VOCABULARY_BLOCK
    scratch = reduced + CHUNK * head.width
    states = x = floats(choice.states) + start * head.width
    if head.reducer:
        multiply(record(Matrix, head.reducer, 0), states, head.width, rows, reduced, scratch)
        x = reduced
    prepare(estimator, x, estimator.inputs, rows, scratch)
    for row in range(rows):
        limits[row], counts[row] = _NONE, 0
    for first in range(0, estimator.outputs, VOCABULARY_BLOCK):
        size = min(estimator.outputs - first, VOCABULARY_BLOCK)
        multiply_part(estimator, x, estimator.inputs, rows, estimates, first, first + size, scratch)
        for row in range(rows):
            own, ids, count = values + row * POOL, tokens + row * POOL, int(counts[row])
            new, limit = estimates + row * size, limits[row]
            for at in range(0, size, LANES):
                better = above(load(new + at), limit)
                while better:
                    lane = at + lowest_bit(better)
                    own[count], ids[count] = new[lane], first + lane
                    better, count = better & (better - 1), count + 1
            if count > 2 * head.candidates:
                limits[row], count = _keep_best(own, ids, count, head.candidates), head.candidates
            counts[row] = count
    for row in range(rows):
        own, ids = values + row * POOL, tokens + row * POOL
        if counts[row] > head.candidates:
            _keep_best(own, ids, counts[row], head.candidates)
        for at in range(head.candidates if counts[row] < head.candidates else 0):
            ids[at] = at  # the state holds no numbers
        if estimator.kind == FLOAT:
            _score(head, floats(head.table), states + row * head.width, ids, own)
        else:
            _score(head, int8s(head.table), states + row * head.width, ids, own)
        _rank(choice, start + row, own, ids, head.candidates)


@kernel
def _keep_best(values: Pointer, tokens: Pointer, count: int, wanted: int) -> float:
    """Moves them to the front, and returns a value that no better one is under."""
    store(values + count, full(_NONE))
    peaks, troughs = full(_NONE), full(_NONE)
    for at in range(0, count, LANES):
        peaks = maximum(load(values + at), peaks)
        troughs = maximum(only_first(count - at, 0.0 - load(values + at), _NONE), troughs)
    # More than are wanted lie above `low`, and at most as many above `high`.
    low, high, sure = -2.0 * abs(largest(troughs)) - 1, float(largest(peaks)), 0
    for _ in range(_HALVINGS):
        middle, found = (low + high) / 2, 0
        for at in range(0, count, LANES):
            found += count_bits(above(load(values + at), middle))
        if found > wanted:
            low = middle
        else:
            high, sure = middle, found
        if found == wanted:
            break
    kept, ties = 0, wanted - sure
    for at in range(count):
        value, token = values[at], tokens[at]
        better = above(full(value), high) & 1
        tied = (ties > 0) & (better == 0) & above(full(value), low) & 1
        values[kept], tokens[kept] = value, token
        kept, ties = kept + (better | tied), ties - tied
    return high


@inlined
def _score(head: Head, table: Pointer, state: Pointer, tokens: Pointer, logits: Pointer) -> None:
    for place in range(head.candidates):
        token, sums = int(tokens[place]), full(0.0)
        vector = table + token * head.width
        coming = table + tokens[min(place + _AHEAD, head.candidates - 1)] * head.width
        for at in range(0, head.width, LANES):
            prefetch(coming + at)
            sums = multiply_add(load(vector + at), load(state + at), sums)
        logits[place] = total(sums) * floats(head.scales)[token] + floats(head.bias)[token]


@kernel
def _rank(choice: Choice, row: int, logits: Pointer, tokens: Pointer, count: int) -> None:
    """Probabilities are normalised over the candidates, which hold nearly all of the mass."""
    top = choice.top
    best, scores = int64s(choice.tokens) + row * top, floats(choice.scores) + row * top
    for place in range(count):
        at = min(place, top)
        while at and logits[place] > scores[at - 1]:
            if at < top:
                scores[at], best[at] = scores[at - 1], best[at - 1]
            at -= 1
        if at < top:
            scores[at], best[at] = logits[place], tokens[place]
    sums = full(0.0)
    for at in range(0, count, LANES):
        sums += exp(only_first(count - at, load(logits + at) - scores[0], _NONE))
    peak, rest = scores[0], math.log(total(sums))
    for at in range(top):
        scores[at] = scores[at] - peak - rest
