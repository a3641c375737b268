"""What the runtime hands to the kernels. Every field is 64 bits: a count, or an address."""

from typing import NamedTuple

LANES = 16  # numbers in a vector; also outputs in a panel of weights, and positions in a page
SPARSE_OUTPUTS = 4 * LANES  # that a sparse product makes at once
CHUNK = 96  # tokens that go through a layer together, so that their work stays in the cache
VOCABULARY_BLOCK = 512  # estimates that are searched at once
POOL = 2 * VOCABULARY_BLOCK  # candidates that a row's search can hold

FLOAT, DENSE, SPARSE = range(3)
PROJECT, ATTEND, FEED, NORMALISE = range(4)
RUN, MULTIPLY, CHOOSE = range(3)
ACTIVATIONS = {"": 0, "relu": 1, "gelu": 2, "gelu_new": 3, "swish": 4, "silu": 4}


def rounded(size: int, unit: int = LANES) -> int:
    return -(-size // unit) * unit


class Matrix(NamedTuple):
    """`conversion/packing.py` has the layouts."""

    kind: int
    inputs: int
    outputs: int
    values: int
    bias: int
    scales: int
    offsets: int


class Norm(NamedTuple):
    width: int
    epsilon: int
    scale: int
    bias: int  # with one, the mean is taken away too


class Instruction(NamedTuple):
    kind: int
    before: int = 0  # a Norm
    after: int = 0
    first: int = 0  # a Matrix
    second: int = 0
    crosses: int = 0  # whether it is about the source's cache, and not the token's own
    page_size: int = 0  # of that cache
    slot: int = 0  # where this layer's part of each page starts
    distances: int = 0  # [heads, 2 x (reach + LANES)]: a bias by key minus query
    shares: int = 0  # [heads]: each one's share in the attention that is reported


class Shape(NamedTuple):
    width: int  # rounded, as is the head's
    heads: int
    head_width: int
    reach: int
    activation: int
    halved: int  # whether caches hold 16-bit floats
    widest: int  # of any product's inputs or outputs


class Token(NamedTuple):
    """Each cache comes with the number of keys that the token sees, and any bias for each."""

    position: int  # where its keys and values go
    viewpoint: int  # the position that distances are counted from
    own: int
    own_keys: int
    own_bias: int
    source: int
    source_keys: int
    source_bias: int


class Run(NamedTuple):
    """Takes tokens through instructions."""

    shape: int
    instructions: int
    instruction_count: int
    ends: int  # whether they include the stack's last
    states: int
    queries: int
    tokens: int
    start: int
    stop: int
    scored_stop: int  # later tokens stop once they have left their last keys and values
    attention: int
    attention_width: int
    most_keys: int
    scratch: int


class Product(NamedTuple):
    matrix: int
    activation: int
    inputs: int
    outputs: int
    rows: int
    scratch: int


class Head(NamedTuple):
    reducer: int  # a Matrix that comes before the estimator, if any
    estimator: int
    candidates: int
    width: int
    table: int  # [vocabulary, width], in int8 unless the estimator is in floats
    scales: int
    bias: int


class Choice(NamedTuple):
    head: int
    states: int
    tokens: int  # [rows, top], as are the scores
    scores: int
    start: int
    stop: int
    top: int
    scratch: int
