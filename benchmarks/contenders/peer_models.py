"""The peers' models, converted once from the Hugging Face weights that Earspan uses.

Converting needs PyTorch, so it runs in a process of its own: `python -m contenders.peer_models`.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from contenders import T5, WHISPER

CACHE = user_cache_path("earspan-benchmarks")
T5_CTRANSLATE2 = CACHE / "t5-small-ctranslate2"
T5_ONNX = CACHE / "t5-small-onnx"
WHISPER_CTRANSLATE2 = CACHE / "whisper-base-ctranslate2"


def checkpoint(name: str) -> str:
    """The folder that holds a hub model, without its copies for other frameworks."""
    from huggingface_hub import snapshot_download

    patterns = ["*.json", "*.safetensors", "*.model", "*.txt"]
    return snapshot_download(name, allow_patterns=patterns, ignore_patterns="onnx/*")


def _to_ctranslate2(name: str, folder: Path, copy_files: list[str]) -> None:
    from ctranslate2.converters import TransformersConverter

    converter = TransformersConverter(checkpoint(name), copy_files=copy_files)
    converter.convert(str(folder), quantization="int8", force=True)


def _t5_to_ctranslate2(folder: Path) -> None:
    _to_ctranslate2(T5, folder, ["spiece.model"])


def _whisper_to_ctranslate2(folder: Path) -> None:
    _to_ctranslate2(WHISPER, folder, ["tokenizer.json", "preprocessor_config.json"])


def _t5_to_onnx(folder: Path) -> None:
    from optimum.exporters.onnx import main_export
    from optimum.onnxruntime import AutoQuantizationConfig, ORTQuantizer

    # Without VNNI, full-range weights overflow the 16-bit sums of the signed kernel. Seven-bit
    # weights are right on every x86 CPU, and faster than the unsigned kernel.
    config = AutoQuantizationConfig.avx512(is_static=False, per_channel=True, reduce_range=True)
    with tempfile.TemporaryDirectory() as exported:
        task = "text2text-generation-with-past"
        main_export(checkpoint(T5), exported, task=task, no_post_process=True)
        for graph in Path(exported).glob("*.onnx"):
            ORTQuantizer.from_pretrained(exported, graph.name).quantize(config, folder)


def _build(folder: Path, convert: Callable[[Path], None]) -> None:
    if folder.exists():
        return
    # Renamed last, so that an interrupted conversion is never mistaken for a model.
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        unfinished = Path(scratch, folder.name)
        convert(unfinished)
        unfinished.rename(folder)


if __name__ == "__main__":
    CACHE.mkdir(parents=True, exist_ok=True)
    _build(T5_CTRANSLATE2, _t5_to_ctranslate2)
    _build(WHISPER_CTRANSLATE2, _whisper_to_ctranslate2)
    _build(T5_ONNX, _t5_to_onnx)
