"""The compiled kernels: on other CPUs, at the extremes, and with a damaged cache."""

import json
import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite import binding
from support import SENTENCES

from earspan.models.conversion.packing import quantize
from earspan.models.kernels import compiling, native, processor, symbols

HASWELL = "+avx,+avx2,+bmi,+f16c,+fma,+popcnt,+sse2,+sse4.1,+sse4.2,+ssse3"
TRANSLATE = """
import json, sys
from earspan import Translator
print(json.dumps(Translator("en", "de", threads=1).translate_all(sys.argv[1:])))
"""


@given(st.integers(0, 999), st.sampled_from(["normal", "standard_cauchy", "random", "ones"]))
def test_no_weights_can_saturate_a_cpu_without_vnni(seed, kind):
    chance = np.random.default_rng(seed)
    weight = getattr(chance, kind)(size=(16, 64)) if kind != "ones" else np.ones((16, 64))
    weight = (weight * chance.choice([-1, 1], (16, 1))).astype(np.float32)
    values, scales = quantize(weight, in_fours=True)
    # These inputs share a 16-bit sum. The worst levels are 255 for one sign and 0 for the other.
    fours = values.astype(int).reshape(16, -1, 8)[..., [[0, 1, 4, 5], [2, 3, 6, 7]]]
    for sign in (1, -1):
        assert 255 * np.maximum(sign * fours, 0).sum(axis=-1).max() < 2**15
    assert (np.abs(values * scales[:, None] - weight) <= 0.501 * scales[:, None]).all()


@pytest.mark.skipif(platform.machine() != "x86_64" or not processor.has("avx2"), reason="no AVX2")
@pytest.mark.parametrize(("name", "features"), [("haswell", HASWELL), ("x86-64", "+sse2")])
def test_older_cpus_translate_alike(translator, name, features):
    if name == "haswell" and not any(map(processor.has, ("avx512bw", "avxvnni"))):
        pytest.skip("this CPU runs the same code in all other tests")
    sentences = SENTENCES[:2] + SENTENCES[3:]
    older = os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    printed = subprocess.check_output([sys.executable, "-c", TRANSLATE, *sentences], env=older)
    assert json.loads(printed) == translator.translate_all(sentences)


def test_damaged_machine_code_is_never_run(t5, cache, tmp_path, monkeypatch):
    whole = (cache / "kernels" / f"{native._fingerprint()}.bin").read_bytes()
    damaged = tmp_path / "kernels" / f"{native._fingerprint()}.bin"
    damaged.parent.mkdir()
    damaged.write_bytes(whole[:-100] + bytes(100))
    monkeypatch.setenv("EARSPAN_CACHE", str(tmp_path))
    monkeypatch.setattr(compiling, "compiled", lambda *_: whole[32:])  # to save the time
    native.load_kernels.__wrapped__()
    assert damaged.read_bytes() == whole


@pytest.mark.parametrize("number", [0.0, 1e30, np.inf, np.nan])
def test_states_that_are_no_numbers_still_give_real_tokens(t5, number):
    states = np.full((3, t5.description.width), number, np.float32)
    tokens = t5.decoder.predict(states, None, 8).tokens
    assert ((tokens >= 0) & (tokens < len(t5.parts.tables["output"].values))).all()


@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF objects")
def test_symbols_that_code_generation_adds_are_checked():
    def compile_call(function):
        module = binding.parse_assembly(f"""
            declare float @{function}(float)
            define float @entry(float %x) {{
                %y = call float @{function}(float %x)
                ret float %y
            }}""")
        return native._machine().emit_object(module)

    object_code = compile_call("llvm.log.f32")
    assert symbols.list_external_symbols(object_code) == {"logf"}
    symbols.check_external_symbols(object_code)
    with pytest.raises(LookupError, match="no_such_function"):
        symbols.check_external_symbols(compile_call("no_such_function"))
