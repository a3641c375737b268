"""Piper's voices, made incremental (after Ma et al. 2020).

A voice's network is cut in two. The first half plans the new words together with those before and
after them, and the vocoder, which takes most of the time, sounds only the new ones.
"""

import json
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from piper_tts import PiperConfig, PiperVoice
from rapidfuzz.distance import Levenshtein

from earspan.errors import LanguageError, ModelError, first_line
from earspan.languages import Language, match_language
from earspan.models.protocol import Floats

_MARGIN_FRAMES = 8  # that the vocoder hears on either side
_NOISE = 0.3  # of the voice's own; with less chance in them, two plans of a word meet better


class Piper:
    least_words = 1

    def __init__(self, network: Path, settings: Path, language: Language, threads: int) -> None:
        self.name = network.stem
        try:
            about = json.loads(settings.read_bytes())
            self._config = PiperConfig.from_dict(about)
            self._planner, self._vocoder = _halves(onnx.load(network), threads)
        except Exception as error:  # a damaged voice can fail in any library that reads it
            raise ModelError(
                f"cannot read the voice {network} ({first_line(error)}); give a Piper .onnx file "
                "with its .onnx.json beside it"
            ) from error
        own = match_language(about.get("language", {}).get("family", ""))
        if own and own.code[:2] != language.code[:2]:
            raise LanguageError(f"{self.name} speaks {own.name}; give a voice for {language.name}")
        self._voice = PiperVoice(self._planner, self._config)
        self.rate_hz = self._config.sample_rate

    def say(self, before: str, text: str, after: str | None, speed: float) -> Floats:
        parts = [before, text, f"{after}," if after else ""]  # the comma keeps the tone up
        phonemes = self._phonemes("".join(parts))
        first, last = _boundaries([self._phonemes(part) for part in parts], phonemes)
        if first >= last:
            return np.zeros(0, np.float32)
        config, ids = self._config, self._voice.phonemes_to_ids(phonemes)
        feeds = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array(
                [
                    _NOISE * config.noise_scale,
                    config.length_scale / speed,
                    _NOISE * config.noise_w_scale,
                ],
                np.float32,
            ),
            "sid": np.array([config.default_speaker_id], np.int64),
        }
        plan, durations = _run(self._planner, feeds)
        edges = [0, *accumulate(durations.ravel().astype(int).tolist())]
        start, end = (
            edges[len(self._voice.phonemes_to_ids(phonemes[:count])) - 1] for count in (first, last)
        )
        start, end = start if first else 0, end if after else edges[-1]
        left = max(start - _MARGIN_FRAMES, 0)
        feeds[self._planner.get_outputs()[0].name] = plan[..., left : end + _MARGIN_FRAMES]
        (samples,) = _run(self._vocoder, feeds)
        return samples.ravel()[
            (start - left) * config.hop_length : (end - left) * config.hop_length
        ]

    def _phonemes(self, text: str) -> list[str]:
        sentences = self._voice.phonemize(text) if text.strip() else []
        known = self._config.phoneme_id_map
        return [one for sentence in sentences for one in [*sentence, " "] if one in known][:-1]


def _boundaries(parts: list[list[str]], whole: list[str]) -> tuple[int, int]:
    """Where the second of three parts lies in `whole`, in which words may sound otherwise."""
    spaced = [[*part, " "] if part else [] for part in parts]
    steps = Levenshtein.opcodes([one for part in spaced for one in part], [*whole, " "])

    def place(at: int) -> int:
        step = next((one for one in steps if at < one.src_end), None)
        return min(step.dest_start + at - step.src_start, len(whole)) if step else len(whole)

    return place(len(spaced[0])), place(len(spaced[0]) + len(spaced[1]))


def _run(session: Any, feeds: dict[str, Any]) -> list[Floats]:
    return list(session.run(None, {one.name: feeds[one.name] for one in session.get_inputs()}))


def _session_options(threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # shapes change with nearly every call
    # Each session has its own pool, which must not spin while another session runs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def _halves(model: onnx.ModelProto, threads: int) -> list[Any]:
    nodes = model.graph.node
    (durations,) = (node.output[0] for node in nodes if node.op_type == "Ceil")
    (plan,) = (node.input[0] for node in nodes if "dec.conv_pre.weight" in node.input)
    cuts: Sequence[tuple[list[str], list[str]]] = (
        ([plan, durations], []),
        ([model.graph.output[0].name], [plan]),
    )
    return [
        onnxruntime.InferenceSession(
            _part(model, *cut).SerializeToString(),
            _session_options(threads),
            providers=["CPUExecutionProvider"],
        )
        for cut in cuts
    ]


def _part(model: onnx.ModelProto, outputs: list[str], given: Sequence[str]) -> onnx.ModelProto:
    """onnx's own extractor needs shapes, which it cannot infer for these graphs."""

    def floats(names: Iterable[str]) -> list[onnx.ValueInfoProto]:
        return [
            onnx.helper.make_tensor_value_info(one, onnx.TensorProto.FLOAT, None) for one in names
        ]

    needed, nodes, graph = set(outputs), [], model.graph
    for node in reversed(graph.node):
        if needed.intersection(node.output).difference(given):
            nodes.append(node)
            needed.update(node.input)
    inputs = [*floats(given), *(one for one in graph.input if one.name in needed)]
    weights = [one for one in graph.initializer if one.name in needed]
    part = onnx.helper.make_graph(nodes[::-1], "voice", inputs, floats(outputs), weights)
    return onnx.helper.make_model(
        part, opset_imports=model.opset_import, ir_version=model.ir_version
    )
