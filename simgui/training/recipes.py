"""Chooses the hyperparameters of a training run."""

from typing import Any

from simgui.errors import InvalidValue, suggest
from simgui.model import Model
from simgui.rules import Layer
from simgui.rules.trials import Task
from simgui.training.circuit import liquids_of
from simgui.training.data import ExampleData
from simgui.training.tiers import Untrainable
from simgui.training_data.parts import TRAINING
from simgui.training_data.settings import REFERENCE, Recipe

_FOR_TASKS: dict[str, Any] = {"steps": 400, "rate": 0.01, "batch": 16, "decay": 1.0}
_FOR_SAMPLES: dict[str, tuple[dict[str, Any], int]] = {
    "sequences": ({"rate": 0.01, "batch": 16}, 5),
    "images": ({"rate": 0.005, "weight_decay": 0.05, "decay": 0.8}, 3),
    "text": ({"rate": 0.01, "weight_decay": 0.05, "patience": 8}, 5),
}
"""By kind of data, a recipe and the epochs that a large set gets."""
_MOST_USUAL_STEPS, _RIDGE_STEPS = 20_000, 100


def usual_recipe(model: Model, task: Task | None) -> Recipe:
    """The recipe for the task or else the model's examples, and for the most demanding of the model's layers."""
    samples = model[TRAINING].samples
    if task:
        recipe = Recipe(**_FOR_TASKS | task.recipe)
    elif samples:
        fields, epochs = _FOR_SAMPLES[samples.kind]
        recipe = Recipe(**fields)
        steps = min(epochs * len(samples.keys) // recipe.batch, _MOST_USUAL_STEPS)
        recipe = recipe.replace(steps=max(recipe.steps, round(steps, -2)))
        if recipe.patience and not len(ExampleData(model[TRAINING]).validating):
            recipe = recipe.replace(patience=0)
    else:
        return Recipe()
    sizes = [len(model.members(group)) for group in model.groups["id"].tolist()]
    layers = [(role, size) for role, size in zip(model.groups["role"], sizes, strict=True) if isinstance(role, Layer)]
    fixed = liquids_of(model) or any(not layer.learns for layer, _ in layers)
    # Gradient descent on a reservoir's nearly equal units is too slow for a task, so there a softmax is solved too.
    solvable = all(layer.probabilities == "none" or (task and layer.probabilities == "together") for layer, _ in layers)
    if fixed and solvable:
        recipe = recipe.replace(optimiser="ridge", patience=0)
        if not task:
            return recipe.replace(epochs=1)
        return recipe.replace(steps=task.recipe.get("steps", _RIDGE_STEPS * (1 if task.separable else 3)))
    rates, factors = zip((recipe.rate, 1.0), *(layer.training_needs(size) for layer, size in layers), strict=True)
    penalty = max((layer.activity_penalty for layer, _ in layers), default=0.0)
    steps = round(recipe.steps * max(factors))
    return recipe.replace(rate=float(f"{min(rates):.3g}"), steps=steps, activity_penalty=penalty)


def require_nonlinearity(task: Task, linear: list[bool]) -> None:
    """`linear` says which of the hidden tiers are."""
    if all(linear) and not task.separable:
        raise Untrainable(
            f"no linear network can learn '{task.kind}', whose answer hangs on a product of its inputs; "
            "choose tanh or ReLU units"
        )


def choose_recipe(recipe: Recipe | str | None, model: Model, task: Task | None) -> Recipe:
    """A recipe as it is, or by its name. None is the model's own, or else the usual one."""
    recipe = recipe or model[TRAINING].recipe or "usual"
    if isinstance(recipe, Recipe):
        return recipe
    known = {"usual": usual_recipe(model, task), "reference": REFERENCE}
    if (word := str(recipe).lower()) not in known:
        raise InvalidValue("recipe", f"'{recipe}' is not known; {suggest(word, known)}")
    return known[word]
