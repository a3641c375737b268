"""What one core can do at best, in bare loops that use none of Earspan's code.

Each figure is the best of several ways and many tries, since a limit that is too low would flatter
every system. A library's matrix product or sum would be too low.
"""

import ctypes
import time
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
from llvmlite import binding, ir

SECONDS = 0.25  # for each way
I8, I16, I32, I64 = map(ir.IntType, (8, 16, 32, 64))
LINE = 64  # bytes that a processor fetches at once
# By feature: an int8 instruction, its products, and whether it adds them to a sum that it is given.
INSTRUCTIONS = {
    "avx512vnni": ("x86.avx512.vpdpbusd.512", 64, True),
    "avxvnni": ("x86.avx512.vpdpbusd.256", 32, True),
    "avx512bw": ("x86.avx512.pmaddubs.w.512", 64, False),
    "avx2": ("x86.avx2.pmadd.ub.sw", 32, False),
    "ssse3": ("x86.ssse3.pmadd.ub.sw.128", 16, False),
    "dotprod": ("aarch64.neon.sdot.v4i32.v16i8", 16, True),
}
CHAINS = 12  # independent sums: enough to hide the latency, and few enough for 16 registers
ROUNDS = 200_000


class Loop:
    """Machine code that carries `chains` vectors, read from the start of `data`, through a loop."""

    def __init__(self, vector: ir.VectorType, chains: int) -> None:
        self._vector, self._module = vector, ir.Module()
        kind = ir.FunctionType(ir.VoidType(), [ir.PointerType(), I64])
        self._function = ir.Function(self._module, kind, "loop")
        self.data = self._function.args[0]
        self.code = ir.IRBuilder(self._function.append_basic_block())
        entry, body = self.code.block, self._function.append_basic_block()
        firsts = [I64(0), *(self.load(I64(LINE * at)) for at in range(chains))]
        self.code.branch(body)
        self.code.position_at_end(body)
        self.round, *self.chains = carried = [self.code.phi(first.type) for first in firsts]
        for value, first in zip(carried, firsts, strict=True):
            value.add_incoming(first, entry)

    def place(self, offset: ir.Value) -> ir.Value:
        return self.code.gep(self.data, [offset], source_etype=I8)

    def load(self, offset: ir.Value) -> ir.Value:
        return self.code.load(self.place(offset), align=1, typ=self._vector)

    def call(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        kind = ir.FunctionType(result, [one.type for one in arguments])
        return self.code.call(self._module.declare_intrinsic(f"llvm.{name}", (), kind), arguments)

    def best_seconds(self, results: list[ir.Value], data: np.ndarray, rounds: int) -> float:
        """`results` are the chains' values after a round."""
        done, end = self.code.add(self.round, I64(1)), self._function.append_basic_block()
        for value, result in zip([self.round, *self.chains], [done, *results], strict=True):
            value.add_incoming(result, self.code.block)
        more = self.code.icmp_signed("<", done, self._function.args[1])
        self.code.cbranch(more, self.code.block, end)
        self.code.position_at_end(end)
        for at, result in enumerate(results):  # or the compiler would drop the work
            self.code.store(result, self.place(I64(LINE * at)), align=1)
        self.code.ret_void()
        with _compiled(self._module) as engine:
            kind = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)
            run = kind(engine.get_function_address("loop"))
            return _best_seconds(partial(run, data.ctypes.data, rounds))


def _compiled(module: ir.Module) -> binding.ExecutionEngine:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), opt=3, jit=True
    )
    engine = binding.create_mcjit_compiler(binding.parse_assembly(str(module)), machine)
    engine.finalize_object()
    return engine


def _best_seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < SECONDS or len(times) < 5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _random_bytes(size: int) -> np.ndarray:
    """Aligned, and random so that the system cannot keep equal pages only once."""
    space = np.random.default_rng(0).integers(0, 256, size + LINE, np.uint8)
    return space[-space.ctypes.data % LINE :][:size]


def _multiply_adds(name: str, products: int, accumulates: bool) -> float:
    sums = ir.VectorType(I32, products // 4) if accumulates else ir.VectorType(I16, products // 2)
    loop, levels = Loop(sums, CHAINS), ir.VectorType(I8, products)
    weights = levels(list(range(1, products + 1)))
    results = [
        loop.call(name, sums, chain, weights, weights)
        if accumulates
        else loop.call(name, sums, loop.code.bitcast(chain, levels), weights)
        for chain in loop.chains
    ]
    seconds = loop.best_seconds(results, _random_bytes(CHAINS * LINE), ROUNDS)
    return ROUNDS * CHAINS * products / seconds


def arithmetic() -> Callable[[None], float]:
    """int8 multiply-adds a second, of the fastest vector instruction, on registers alone."""
    features = binding.get_host_cpu_features()
    if not (ways := [way for feature, way in INSTRUCTIONS.items() if features.get(feature)]):
        raise SystemExit("This processor has no int8 vector instruction that the probe knows.")
    return lambda _: max(_multiply_adds(*way) for way in ways)


def _bytes_read(data: np.ndarray, streams: int, ahead: int) -> float:
    loop, lines = Loop(ir.VectorType(I64, LINE // 8), streams), len(data) // streams // LINE
    code, results = loop.code, []
    for stream, chain in enumerate(loop.chains):
        offset = code.mul(code.add(loop.round, I64(stream * lines)), I64(LINE))
        if ahead:
            later = loop.place(code.add(offset, I64(ahead)))
            loop.call("prefetch.p0", ir.VoidType(), later, I32(0), I32(3), I32(1))
        results.append(code.xor(chain, loop.load(offset)))
    return streams * lines * LINE / loop.best_seconds(results, data, lines)


def bandwidth() -> Callable[[int], float]:
    """Bytes a second, in reading a buffer of the given size again and again."""

    def measure(size: int) -> float:
        # Some processors read one stream fastest, and others several, or with hints.
        data, ways = _random_bytes(size), product((1, 2, 4), (0, 2048, 8192))
        return max(_bytes_read(data, *way) for way in ways)

    return measure
