"""What the trainer can train, by name."""

from collections.abc import Callable

from earspan.training.recipes.adapt import Adapt
from earspan.training.recipes.latent import Latent
from earspan.training.recipes.leca import Leca
from earspan.training.recipes.levenshtein import Levenshtein
from earspan.training.recipes.live import Imitation, Multipath, Waiting
from earspan.training.recipes.parallel import SemiAutoregressive
from earspan.training.recipes.recipe import Job, Recipe
from earspan.training.recipes.reinforce import Reinforce
from earspan.training.recipes.supervised import Supervised
from earspan.training.recipes.synst import Synst

RECIPES: dict[str, Callable[[Job], Recipe]] = {
    "transformer": Supervised,
    "wait-k": Waiting,
    "multipath": Multipath,
    "imitation": Imitation,
    "rl": Reinforce,
    "adapt": Adapt,
    "synst": Synst,
    "sat": SemiAutoregressive,
    "latent": Latent,
    "leca": Leca,
    "levenshtein": Levenshtein,
}
