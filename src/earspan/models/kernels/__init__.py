"""The CPU's arithmetic, in Python that Numba compiles once for each machine."""
