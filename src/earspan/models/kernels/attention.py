"""Attention over caches that each row has to itself, so that no row pads another.

A cache is a run of pages, of 16 positions each. A page has, for each layer and head, the keys as
[head width, 16] and then the values as [16, head width].
"""

from earspan.models.kernels.pointwise import exp
from earspan.models.kernels.processor import HAS_HALVES
from earspan.models.kernels.products import (
    SPAN,
    Places,
    add_floats,
    four_of,
    store_four,
    to_second,
    zeros,
)
from earspan.models.kernels.records import LANES, Instruction, Run, Shape, Token
from earspan.models.kernels.vectors import (
    Pointer,
    floats,
    full,
    halves,
    inlined,
    kernel,
    largest,
    load,
    maximum,
    multiply_add,
    only_first,
    record,
    store,
    total,
)

_HIDDEN = -1e30
_LARGEST_HALF = 65504.0
_halves = halves if HAS_HALVES else floats


@inlined
def _view(step: Instruction, run: Run, index: int) -> tuple[int, int, int, int]:
    """A token's cache, how many keys it sees there, their bias, and where it looks from."""
    token = record(Token, run.tokens, index)
    if step.crosses:
        return token.source, token.source_keys, token.source_bias, token.viewpoint
    return token.own, token.own_keys, token.own_bias, token.viewpoint


@kernel
def remember(step: Instruction, shape: Shape, run: Run, index: int, new: Pointer) -> None:
    """Writes a token's keys and then values, which it may overwrite, into its cache."""
    cache, position = _view(step, run, index)[0], record(Token, run.tokens, index).position
    start, lane = position // LANES * step.page_size + step.slot, position % LANES
    if shape.halved:
        for at in range(0, 2 * shape.heads * shape.head_width, LANES):
            below = 0.0 - maximum(0.0 - load(new + at), -_LARGEST_HALF)
            store(_halves(new) + at, maximum(below, -_LARGEST_HALF))
        _place(shape, _halves(new), _halves(cache) + start, lane)
    else:
        _place(shape, new, floats(cache) + start, lane)


@inlined
def _place(shape: Shape, new: Pointer, page: Pointer, lane: int) -> None:
    size = shape.head_width
    for head in range(shape.heads):
        key, value = new + head * size, new + (shape.heads + head) * size
        keys = page + head * 2 * LANES * size
        for at in range(size):
            keys[at * LANES + lane] = key[at]
        for at in range(0, size, LANES):
            store(keys + ((LANES + lane) * size + at), load(value + at))


@kernel
def attend(
    step: Instruction, shape: Shape, run: Run, start: int, stop: int, out: Pointer, scratch: Pointer
) -> None:
    """Four at a time: neighbours that share a cache if there are any, and else a token's heads."""
    index = start
    while index < stop:
        cache, count = _view(step, run, index)[0], 1
        while count < 4 and index + count < stop and _view(step, run, index + count)[0] == cache:
            count += 1
        to = out + (index - start) * shape.heads * shape.head_width
        if shape.halved:
            _attend_group(step, shape, run, index, count, _halves(cache) + step.slot, to, scratch)
        else:
            _attend_group(step, shape, run, index, count, floats(cache) + step.slot, to, scratch)
        index += count


@kernel
def _attend_group(
    step: Instruction,
    shape: Shape,
    run: Run,
    index: int,
    tokens: int,
    cache: Pointer,
    out: Pointer,
    scratch: Pointer,
) -> None:
    size, inner = shape.head_width, shape.heads * shape.head_width
    queries, part, keys = floats(run.queries) + index * inner, 2 * LANES * size, 0
    for token in range(index, index + tokens):
        keys = max(keys, _view(step, run, token)[1])
    head = 0
    while head < shape.heads:
        count = tokens if tokens > 1 else min(shape.heads - head, 4)
        stride = inner if tokens > 1 else size
        asking, to = (
            four_of(queries + head * size, stride, count),
            four_of(out + head * size, stride, count),
        )
        weights, own = four_of(scratch, run.most_keys, count), cache + head * part
        shared, apart = (own, own, own, own), four_of(own, part, count)
        if tokens > 1:
            _score(asking, shared, keys, size, step.page_size, weights)
            for at in range(count):
                _weigh(step, shape, run, index + at, head, scratch + at * run.most_keys, keys)
            _mix(weights, shared, keys, size, step.page_size, to)
        else:
            _score(asking, apart, keys, size, step.page_size, weights)
            for at in range(count):
                _weigh(step, shape, run, index, head + at, scratch + at * run.most_keys, keys)
            _mix(weights, apart, keys, size, step.page_size, to)
        head += 1 if tokens > 1 else count


@inlined
def _score(
    queries: Places, caches: Places, keys: int, size: int, page_size: int, out: Places
) -> None:
    for at in range(0, keys, SPAN):
        start, second = at // LANES * page_size, to_second(at, keys)
        gap = second // LANES * page_size
        store_four(
            out, at, second, add_floats(zeros(), queries, 0, caches, start, size, LANES, gap)
        )


@inlined
def _mix(
    weights: Places, caches: Places, keys: int, size: int, page_size: int, out: Places
) -> None:
    for column in range(0, size, SPAN):
        sums, start, second = zeros(), LANES * size + column, to_second(column, size)
        for at in range(0, keys, LANES):
            sums = add_floats(sums, weights, at, caches, start, min(keys - at, LANES), size, second)
            start += page_size
        store_four(out, column, second, sums)


@kernel
def _weigh(
    step: Instruction, shape: Shape, run: Run, index: int, head: int, scores: Pointer, count: int
) -> None:
    """Turns scores into weights, which are 0 for keys that the token does not see."""
    _, keys, bias, viewpoint = _view(step, run, index)
    peaks, sums, far = full(_HIDDEN), full(0.0), shape.reach + LANES
    for at in range(0, count, LANES):
        score = load(scores + at)
        if bias:
            score += load(floats(bias) + at)
        if step.distances:
            distance = min(max(at - viewpoint, -far), shape.reach)
            score += load(floats(step.distances) + ((2 * head + 1) * far + distance))
        score = only_first(keys - at, score, _HIDDEN)
        store(scores + at, score)
        peaks = maximum(score, peaks)
    peak = largest(peaks)
    for at in range(0, count, LANES):
        power = exp(load(scores + at) - peak)
        store(scores + at, power)
        sums += power
    factor, shown = 1 / total(sums), floats(run.attention) + index * run.attention_width
    share = floats(step.shares)[head] if step.shares and index < run.scored_stop else 0.0
    for at in range(0, count, LANES):
        weight = load(scores + at) * factor
        store(scores + at, weight)
        if share:
            store(shown + at, multiply_add(weight, share, load(shown + at)))
