"""Optimum's int8 ONNX export under a bare greedy loop, which is faster than its `generate`."""

from collections.abc import Callable

import numpy as np
import onnxruntime

from contenders.peer_models import T5_ONNX
from contenders.t5_tokens import T5Tokens, output_limit

START, END = 0, 1


class Graph:
    def __init__(self, name: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(T5_ONNX / f"{name}_quantized.onnx", options)
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]
        self._renamed = [
            name.replace("present", "past_key_values").replace(
                "last_hidden_state", "encoder_hidden_states"
            )
            for name in self._outputs
        ]

    def advance(self, state: dict[str, np.ndarray]) -> None:
        """Run on `state`, and store each output under the name by which the next graph reads it."""
        values = self._session.run(self._outputs, {name: state[name] for name in self._inputs})
        state.update(zip(self._renamed, values, strict=True))


def sentences() -> Callable[[str], str]:
    tokens = T5Tokens()
    encoder = Graph("encoder_model")
    first_step = Graph("decoder_model")
    next_step = Graph("decoder_with_past_model")

    def translate(sentence: str) -> str:
        source = tokens.encode(sentence)
        ids = np.array([tokens.pieces.piece_to_id(source)], np.int64)
        mask = np.ones_like(ids)
        state = {"input_ids": ids, "attention_mask": mask, "encoder_attention_mask": mask}
        encoder.advance(state)
        output: list[int] = []
        token = START
        while len(output) < output_limit(source):
            state["input_ids"] = np.array([[token]], np.int64)
            (next_step if output else first_step).advance(state)
            token = int(state["logits"][0, -1, : len(tokens.pieces)].argmax())
            if token == END:
                break
            output.append(token)
        return tokens.decode(tokens.pieces.id_to_piece(output)).strip()

    return translate
