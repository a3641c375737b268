"""The one PyTorch Transformer. It follows a `Description`, and takes its tensors by the names in
`conversion/weights.py`. `pytorch/fused.py` arranges it for inference."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from earspan.models.audio import MASKED
from earspan.models.description import Description
from earspan.models.protocol import Floats

_FIXED = (".positions", ".distances", "output.bias")
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_new": partial(functional.gelu, approximate="tanh"),
    "swish": functional.silu,
    "silu": functional.silu,
}


class Network(nn.Module):
    """For text. States are [rows, positions, width], and rows are padded on the right."""

    def __init__(self, description: Description, tensors: Mapping[str, Floats]) -> None:
        super().__init__()
        self.description = description
        self.dropout: Callable[[Tensor], Tensor] = lambda x: x
        self._keys = {name: name.replace(".", "/") for name in tensors}  # a dot names a submodule
        for name, array in tensors.items():
            if name.endswith(_FIXED):
                self.register_buffer(self._keys[name], torch.tensor(array))
            else:
                self.register_parameter(self._keys[name], nn.Parameter(torch.tensor(array)))

    def __getitem__(self, name: str) -> Tensor:
        return cast("Tensor", getattr(self, self._keys[name]))

    def get(self, name: str) -> Tensor | None:
        return self[name] if name in self._keys else None

    def table(self, use: str) -> Tensor:
        return self[f"{self.description.tables[use]}.embedding"]

    def tensors(self) -> dict[str, Floats]:
        return {name: self[name].detach().cpu().numpy().copy() for name in self._keys}

    def encode(
        self, vectors: Tensor, lengths: Tensor, layout: Sequence[Tensor] | None = None
    ) -> Tensor:
        """From the source's embeddings, and the tokens in each row. Where phrases follow,
        `layout` has each token's position and segment."""
        if layout is None:
            x = self._placed(vectors, "encoder")
        else:
            places, segments = layout
            x = vectors * self.description.embedding_scale + self["encoder.positions"][places]
            x = self.dropout(x + functional.embedding(segments, self["phrases.segments"]))
        bias = self._distance_bias(x, "encoder") + _visible(lengths[:, None], x.shape[1])
        return self._encoded(x, partial(self._attend, bias=bias))

    def _encoded(self, x: Tensor, attend: Callable[[Tensor, str], Tensor]) -> Tensor:
        for layer in range(self.description.encoder_layers):
            x = self._residual(x, f"encoder.{layer}.self", attend)
            x = self._residual(x, f"encoder.{layer}.feed", self._feed_forward)
        return self._norm(x, "encoder.norm")

    def embed(self, tokens: Tensor, use: str) -> Tensor:
        return functional.embedding(tokens, self.table(use))

    def decode(
        self,
        vectors: Tensor,
        source: Tensor,
        sights: Tensor,
        lengths: Tensor | None = None,
        attention: list[Tensor] | None = None,
    ) -> Tensor:
        """The input of the output layer. `sights` [rows, positions] counts the source tokens that
        each position may see. Given the rows' `lengths`, each position sees its whole row.
        `attention` receives that of each alignment head, as [rows, 1, positions, source]."""
        x = self._placed(vectors, "decoder")
        if lengths is None:
            own = partial(self._attend, bias=self._distance_bias(x, "decoder"))
        else:
            own = partial(self._attend, bias=_visible(lengths[:, None], x.shape[1]))
        cross = partial(self._attend, bias=_visible(sights, source.shape[1]), source=source)
        for layer in range(self.description.decoder_layers):
            x = self._residual(x, f"decoder.{layer}.self", own)
            shown: list[Tensor] = []
            x = self._residual(x, f"decoder.{layer}.cross", partial(cross, shown=shown))
            if attention is not None:
                heads = self.description.alignment_heads
                attention += (shown[0][:, head, None] for at, head in heads if at == layer)
            x = self._residual(x, f"decoder.{layer}.feed", self._feed_forward)
        return self._norm(x, "decoder.norm") * self.description.output_scale

    def _placed(self, vectors: Tensor, stack: str) -> Tensor:
        x = vectors * self.description.embedding_scale
        positions = self.get(f"{stack}.positions")
        return self.dropout(x if positions is None else x + positions[: x.shape[1]])

    def _distance_bias(self, x: Tensor, stack: str) -> Tensor:
        """[heads or 1, queries, keys]"""
        places = torch.arange(x.shape[1], device=x.device)
        group = self.description.group if stack == "decoder" else 1
        distances = places - (places // group * group + group - 1)[:, None]
        causal = stack == "decoder" or self.description.causal
        bias = ((distances > 0) * (MASKED * causal))[None].float()
        if (table := self.get(f"{stack}.distances")) is None:
            return bias
        reach = len(table) // 2
        return bias + table[distances.clamp(-reach, reach) + reach].permute(2, 0, 1)

    def _residual(self, x: Tensor, name: str, block: Callable[[Tensor, str], Tensor]) -> Tensor:
        """The `block` stops before its last linear layer."""
        last = f"{name}.down" if name.endswith(".feed") else f"{name}.out"
        if self.description.norm_first:
            return self._added(x, block(self._norm(x, f"{name}.norm"), name), last)
        return self._norm(self._added(x, block(x, name), last), f"{name}.norm")

    def _added(self, x: Tensor, inner: Tensor, name: str) -> Tensor:
        return x + self.dropout(self._dense(inner, name))

    def _norm(self, x: Tensor, name: str) -> Tensor:
        if (scale := self.get(f"{name}.weight")) is None:
            return x
        epsilon = self.description.norm_epsilon
        if self.description.norm == "rms":
            return functional.rms_norm(x, scale.shape, scale, epsilon)
        return functional.layer_norm(x, scale.shape, scale, self[f"{name}.bias"], epsilon)

    def _dense(self, x: Tensor, name: str) -> Tensor:
        return functional.linear(x, self[f"{name}.weight"], self.get(f"{name}.bias"))

    def _attend(
        self,
        x: Tensor,
        name: str,
        bias: Tensor,
        source: Tensor | None = None,
        shown: list[Tensor] | None = None,
    ) -> Tensor:
        model, own = self.description, lowered(x)
        seen = own if source is None else lowered(source)
        query, keys, values = (
            self._dense(x, f"{name}.{part}").view(*x.shape[:2], model.heads, -1).transpose(1, 2)
            for part, x in (("query", own), ("key", seen), ("value", seen))
        )
        scores = torch.add(bias, query @ keys.transpose(2, 3), alpha=model.attention_scale)
        weights = scores.softmax(-1)
        if shown is not None:
            shown.append(weights)
        return (weights @ values).transpose(1, 2).flatten(2)

    def _feed_forward(self, x: Tensor, name: str) -> Tensor:
        inner = _ACTIVATIONS[self.description.activation](self._dense(x, f"{name}.up"))
        if self.get(f"{name}.gate.weight") is not None:
            inner = inner * self._dense(x, f"{name}.gate")
        return inner


def lowered(x: Tensor) -> Tensor:
    """In the precision that products run in. Autocast would convert it anew for each of them."""
    device = x.device.type
    return x.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else x


def _visible(counts: Tensor, positions: int) -> Tensor:
    """[rows, 1, queries, keys]: hides all but the first `counts` [rows, queries] keys."""
    hidden = torch.arange(positions, device=counts.device) >= counts[:, None, :, None]
    return (hidden * MASKED).float()
