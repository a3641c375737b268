"""The CPU that the kernels are compiled for."""

import os

from llvmlite import binding

# Numba's own settings, which name an older CPU than this one.
NAME: str = os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name()
FEATURES: str = os.environ.get("NUMBA_CPU_FEATURES", binding.get_host_cpu_features().flatten())


def has(feature: str) -> bool:
    # LLVM may list no features for Apple's chips, which all have the dot product.
    return f"+{feature}" in FEATURES.split(",") or (feature == "dotprod" and "apple" in NAME)


HAS_HALVES = has("f16c") or binding.get_process_triple().startswith(("arm64", "aarch64"))
# Panels that a tile makes at once. With 32 wide registers, one would leave the CPU half idle.
PANELS = 2 if has("avx512bw") else 1
