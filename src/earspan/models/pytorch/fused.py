"""The Transformer arranged for inference: a cache, Whisper's front end, and few kernels.

`read`, `listen` and `step` become graphs. They may use only their arguments and the weights, and
no shape or branch in them may depend on a tensor's values.
"""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from earspan.models.audio import MASKED
from earspan.models.conversion.head import banning
from earspan.models.conversion.weights import Weights
from earspan.models.network import Network
from earspan.models.protocol import MAX_CANDIDATES, Floats


class FusedNetwork(Network):
    """`source` and `cache` are [rows, positions, layers, 2, heads, head width]."""

    def __init__(self, weights: Weights, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__(weights.description, _fused(weights))
        self.requires_grad_(False).to(device, dtype)
        model, output = self.description, weights["output.embedding"]
        bias = np.zeros(len(output), np.float32)
        if "output.bias" in weights:
            bias = weights["output.bias"].ravel()
        # These stay in float32: in bf16, logits near 20 would go in steps of 0.125.
        exact = partial(torch.tensor, device=device)
        self._output, self._bias = exact(output), exact(bias)
        self._banning = exact(banning(bias, weights.banned_tokens))
        if model.mel_bins:
            self._mel = exact(weights["encoder.mel"])
        self.candidates = min(MAX_CANDIDATES, len(output))
        self._aligning = tuple(map(exact, zip(*model.shown_heads, strict=True)))

    def read(self, source: Tensor, _: Tensor, tokens: Tensor, sights: Tensor) -> None:
        """Fills `source` from `tokens` [rows, positions], of which `sights` [rows] count."""
        count = tokens.shape[1]
        places = torch.arange(count, device=tokens.device)[None]
        bias = self._bias_at(places, count, "encoder") + _padding(sights, source)
        self._fill(source, self._input(tokens, places, "encoder"), bias)

    def listen(self, source: Tensor, _: Tensor, spectra: Tensor) -> None:
        """Fills `source` from the power spectra [rows, frames, bins] of whole windows."""
        x = (spectra @ self._mel).clamp(min=1e-10).log10() / 4 + 1
        x = x.maximum(x.amax((1, 2), keepdim=True) - 2).to(source.dtype).mT  # a range of 80 dB
        for stride in (1, 2):
            kernel, bias = (self[f"encoder.conv{stride}.{kind}"] for kind in ("weight", "bias"))
            x = functional.gelu(functional.conv1d(x, kernel, bias, stride, padding=1))
        x = x.mT.contiguous() + self["encoder.positions"]
        self._fill(source, x, None)

    def step(
        self,
        source: Tensor,
        cache: Tensor,
        tokens: Tensor,
        places: Tensor,
        sights: Tensor,
        scored: Tensor,
        named: Tensor,
    ) -> Tensor:
        """Writes `tokens` into the cache at `places`, both [rows, tokens]. For each of the `scored`
        among all tokens, it gives the candidates, their scores, the scores of the `named`, the
        state and the attention, side by side for one copy to the host.

        A step of one token a row leaves the next greedy step's input in `tokens` and `places`."""
        x, queries = self._input(tokens, places, "decoder"), list[Tensor]()
        own_bias = self._bias_at(places, cache.shape[1], "decoder")
        padding = _padding(sights, source)

        def own(x: Tensor, name: str) -> Tensor:
            parts, past = self._heads(x, f"{name}.all"), cache[:, :, layer]
            new = parts[:, :, 1:]
            past.scatter_(1, places[..., None, None, None].expand_as(new), new)
            return self._mixed(parts[:, :, 0], past, own_bias)

        def cross(x: Tensor, name: str) -> Tensor:
            queries.append(self._heads(x, f"{name}.query")[:, :, 0])
            # A window has no padding, and only without a mask are its keys shared among cores.
            mask = None if self.description.mel_bins else padding
            return self._mixed(queries[-1], source[:, :, layer], mask)

        for layer in range(self.description.decoder_layers):
            x = self._residual(x, f"decoder.{layer}.self", own)
            x = self._residual(x, f"decoder.{layer}.cross", cross)
            x = self._residual(x, f"decoder.{layer}.feed", self._feed_forward)
        shown = self._norm(x, "decoder.norm").float(), self._alignment(queries, source, padding)
        states, attention = (one.flatten(0, 1) for one in shown)
        if len(scored):
            states, attention = states[scored], attention[scored]
        best, *scores = self._scores(states, named)
        if tokens.shape[1] == 1 and not len(scored):
            tokens.copy_(best[:, :1])
            places += 1
        return torch.cat([best.float(), *scores, states, attention], 1)

    def _scores(self, states: Tensor, named: Tensor) -> list[Tensor]:
        """As on the CPU, the candidates share all probability, and a banned token may be named."""
        every = functional.linear(states, self._output, self._banning)
        logits, tokens = every.topk(self.candidates)
        found = [tokens, logits.log_softmax(1)]
        if len(named):
            asked = functional.linear(states, self._output[named], self._bias[named])
            found.append(asked - logits.logsumexp(1, keepdim=True))
        return found

    def _alignment(self, queries: list[Tensor], source: Tensor, padding: Tensor) -> Tensor:
        """Fused attention shows no weights, so the alignment heads are worked out again."""
        layers, heads = self._aligning
        asking, keys = (
            every[:, :, layers, heads].transpose(1, 2).float()
            for every in (torch.stack(queries, 2), source[:, :, :, 0])
        )
        scores = torch.add(padding, asking @ keys.mT, alpha=self.description.attention_scale)
        return scores.softmax(3).mean(1)

    def _fill(self, source: Tensor, x: Tensor, bias: Tensor | None) -> None:
        def own(x: Tensor, name: str) -> Tensor:
            parts = self._heads(x, f"{name}.all")
            return self._mixed(parts[:, :, 0], parts[:, :, 1:], bias)

        source.copy_(self._dense(self._encoded(x, own), "source").view(source.shape))

    def _input(self, tokens: Tensor, places: Tensor, stack: str) -> Tensor:
        x = self.embed(tokens, stack)
        if (table := self.get(f"{stack}.positions")) is None:
            return x
        return x + table[places.clamp(max=len(table) - 1)]  # padding may reach past the table

    def _bias_at(self, places: Tensor, keys: int, stack: str) -> Tensor:
        """[rows, heads or 1, queries, keys]"""
        table = self[f"{stack}.distances"]
        reach = table.shape[1] // 2
        columns = torch.arange(reach, reach + keys, device=places.device) - places[..., None]
        bias = table.index_select(1, columns.clamp(0, 2 * reach).ravel())
        return bias.view(-1, *columns.shape).transpose(0, 1)

    def _heads(self, x: Tensor, name: str) -> Tensor:
        """[rows, positions, projections, heads, head width]"""
        model = self.description
        return self._dense(x, name).view(*x.shape[:2], -1, model.heads, model.head_width)

    def _mixed(self, query: Tensor, seen: Tensor, bias: Tensor | None) -> Tensor:
        query, keys, values = (one.transpose(1, 2) for one in (query, *seen.unbind(2)))
        mixed = functional.scaled_dot_product_attention(
            query, keys, values, bias, scale=self.description.attention_scale
        )
        return mixed.transpose(1, 2).flatten(2)

    def _added(self, x: Tensor, inner: Tensor, name: str) -> Tensor:
        if self.get(f"{name}.bias") is not None:
            return super()._added(x, inner, name)
        x.view(-1, x.shape[2]).addmm_(inner.flatten(0, 1), self[f"{name}.weight"].T)
        return x


def _padding(sights: Tensor, source: Tensor) -> Tensor:
    """[rows, 1, 1, positions]: hides all but each row's first `sights` positions."""
    hidden = torch.arange(source.shape[1], device=sights.device) >= sights[:, None, None, None]
    return hidden.to(source.dtype) * MASKED


def _fused(weights: Weights) -> dict[str, Floats]:
    """Projections of one input become one product, and constant factors go into the weights."""
    model = weights.description
    unused = (".embedding", "output.bias", "encoder.mel")
    tensors = {
        name: weights[name]
        for name in weights.tensors
        if name in weights and not name.endswith(unused)
    }

    def fuse(whole: str, parts: list[str]) -> None:
        matrices = [tensors.pop(f"{part}.weight") for part in parts]
        tensors[f"{whole}.weight"] = np.concatenate(matrices)
        if any(f"{part}.bias" in tensors for part in parts):
            zeros = np.zeros(len(matrices[0]), np.float32)
            biases = [tensors.pop(f"{part}.bias", zeros) for part in parts]
            tensors[f"{whole}.bias"] = np.concatenate(biases)

    for stack, layers in (("encoder", model.encoder_layers), ("decoder", model.decoder_layers)):
        for name in (f"{stack}.{layer}.self" for layer in range(layers)):
            fuse(f"{name}.all", [f"{name}.{part}" for part in ("query", "key", "value")])
        distances = tensors.get(f"{stack}.distances", np.zeros((3, 1), np.float32)).T.copy()
        if stack == "decoder" or model.causal:
            distances[:, distances.shape[1] // 2 + 1 :] = MASKED
        tensors[f"{stack}.distances"] = distances
        if stack in model.tables:
            table = f"{model.tables[stack]}.embedding"
            tensors[table] = weights[table] * model.embedding_scale
    readers = (f"decoder.{layer}.cross" for layer in range(model.decoder_layers))
    fuse("source", [f"{name}.{part}" for name in readers for part in ("key", "value")])
    for name in tensors.keys() & {"decoder.norm.weight", "decoder.norm.bias"}:
        tensors[name] = tensors[name] * model.output_scale
    return tensors
