"""Compiles the kernels into one piece of machine code that needs nothing of Numba's to run."""

from typing import Any

import numba
from llvmlite import binding

from earspan.models.kernels.choosing import choose
from earspan.models.kernels.layers import run_layers, run_product
from earspan.models.kernels.records import MULTIPLY, RUN, Choice, Product, Run
from earspan.models.kernels.symbols import check_external_symbols
from earspan.models.kernels.vectors import OPTIONS, record


def _enter(operation: int, address: int) -> None:
    if operation == RUN:
        run_layers(record(Run, address, 0))
    elif operation == MULTIPLY:
        run_product(record(Product, address, 0))
    else:
        choose(record(Choice, address, 0))


def compiled(machine: Any, entry: str) -> bytes:
    function = numba.cfunc("void(int64, int64)", **OPTIONS)(_enter)
    module = binding.parse_assembly(function.inspect_llvm())
    for one in (*module.functions, *module.global_variables):
        if one.name == function.native_name:
            one.name = entry
        elif not one.is_declaration:
            one.linkage = "internal"  # so LLVM sees that none raises, and drops Python's part
    options = binding.create_pipeline_tuning_options(speed_level=2)
    options.loop_unrolling = options.loop_vectorization = False
    passes = binding.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    needed = [one.name for one in module.functions if one.is_declaration]
    assert all(name.startswith("llvm.") or name == "sqrt" for name in needed), needed
    object_code = bytes(machine.emit_object(module))
    check_external_symbols(object_code)
    return object_code
