"""Training speed, beside a plain `nn.Transformer` loop of the same size on the same batches."""

import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from launch import Launcher
from report import Table

STEPS = 48


def training(_: Launcher, arguments: Namespace) -> Iterator[Table]:
    from earspan.training.settings import Settings
    from earspan.training.trainer import train

    data, clocks = arguments.data / "train" / "multi30k", []
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings("transformer", data, "de", "en", folder, steps=STEPS, threads=1)
        records = train(settings, lambda _: clocks.append(time.process_time()))
        tokens = records[-1].tokens / STEPS
        rows = [
            {"System": name, "Target tokens a CPU second": tokens / np.median(np.diff(times))}
            for name, times in (
                ("Earspan", clocks),
                ("nn.Transformer", list(_plain_loop(settings))),
            )
        ]
    yield Table("Training", f"Multi30k de-en, the median of {STEPS} steps", rows)


def _plain_loop(settings) -> Iterator[float]:
    """The clock after each step."""
    import torch
    from torch import nn

    from earspan.training.corpus import load_corpus
    from earspan.training.examples import Reader, batches
    from earspan.training.padding import padded
    from earspan.training.recipes.supervised import Supervised
    from earspan.training.start import existing_model, tokenizer_of
    from earspan.training.team import join_team

    start = existing_model(settings.out, *settings.languages)
    size, layers = start.description, start.description.encoder_layers
    reader = Reader(size, tokenizer_of(start), *settings.languages)
    examples = reader.examples(load_corpus(settings.data, *settings.languages).train)
    positions = torch.tensor(start.tensors["encoder.positions"])
    table = nn.Embedding(len(start.tensors["shared.embedding"]), size.width)
    nn.init.normal_(table.weight, std=size.width**-0.5)
    inner = len(start.tensors["encoder.0.feed.up.weight"])
    model = nn.Transformer(
        size.width,
        size.heads,
        layers,
        layers,
        inner,
        Supervised.dropout_rate,
        batch_first=True,
        norm_first=True,
    )
    optimiser = torch.optim.AdamW([table.weight, *model.parameters()], 5e-4, fused=True)
    epoch = batches(examples, Supervised.batch_tokens, np.random.default_rng([settings.seed, 0]))
    with join_team(settings) as team:
        for batch in epoch[:STEPS]:
            source = torch.tensor(padded([one.source for one in batch]))
            target = torch.tensor(padded([[size.start_token, *one.target] for one in batch]))
            with team.autocast():
                states = model(
                    *(
                        table(ids) * size.embedding_scale + positions[: ids.shape[1]]
                        for ids in (source, target[:, :-1])
                    ),
                    tgt_mask=model.generate_square_subsequent_mask(target.shape[1] - 1),
                    src_key_padding_mask=source == 0,
                    memory_key_padding_mask=source == 0,
                )
                logits = nn.functional.linear(states, table.weight).flatten(0, 1)
                loss = nn.functional.cross_entropy(
                    logits, target[:, 1:].flatten(), ignore_index=0, label_smoothing=0.1
                )
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
            yield time.process_time()
