"""Source embeddings that are mostly sound: (1 - weight) x text + weight x syllable."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from earspan.models.conversion.trained import Trained
from earspan.models.protocol import Tokenizer
from earspan.training.phonetics import Homophones

TABLE = "sounded"  # its name in a stored model, where the mixture is already made


class Sounds(nn.Module):
    def __init__(
        self, start: Trained, tokenizer: Tokenizer, homophones: Homophones, weight: float
    ) -> None:
        super().__init__()
        name = start.description.tables["encoder"]
        table = torch.tensor(start.tensors[f"{name}.embedding"])
        # A syllable has the row of its commonest character. Other tokens sound like themselves.
        syllables = torch.arange(len(table))
        for group in homophones.groups:
            tokens = [tokenizer.encode(letter)[-1] for letter in group if tokenizer.knows(letter)]
            syllables[tokens] = tokens[0] if tokens else 0
        self.syllables = nn.Buffer(syllables)
        self.weight = weight
        self.sound = nn.Parameter(table.clone())
        # A start that was phonetic already stays as it is.
        text = (table - weight * table[syllables]) / (1 - weight) if name == TABLE else table
        self.text = nn.Parameter(text)

    def forward(self, tokens: Tensor) -> Tensor:
        text = nn.functional.embedding(tokens, self.text)
        sound = nn.functional.embedding(self.syllables[tokens], self.sound)
        return torch.lerp(text, sound, self.weight)

    def stored_in(self, model: Trained) -> Trained:
        table = self(torch.arange(len(self.text), device=self.text.device)).detach().cpu().numpy()
        tables = model.description.tables | {"encoder": TABLE}
        return replace(
            model,
            description=replace(model.description, tables=tables),
            tensors=model.tensors | {f"{TABLE}.embedding": table},
        )
