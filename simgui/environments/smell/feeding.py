"""Food is eaten in bites, and grows back."""

from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.engine.records import Records, parameters
from simgui.environments.smell.bodies import CREATURES
from simgui.model import Model
from simgui.model.columns import Column, Floats, Ids
from simgui.model.world import Food
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import operator

_MOUTH = 1.0
"""A creature bites across a gap of this width, since sliding along food lifts it off a little."""


@operator(writes="bodies states tally")
def feed(foods: Records, edible: Column, bodies: Any, states: Any, tally: Any, period: int, clock: Ids) -> None:
    """Each creature takes a bite of the oldest food that it touches. The first one's reward is the episode's."""
    if (clock[STEP] + 1) % period:
        return
    eaten, reward, last_reward, total = tally
    for f in range(len(foods)):
        (_, xs, ys, gone), (_, start_x, start_y), row = bodies[foods[f].table], states[foods[f].table], foods[f].row
        if gone[row] > 0.0:
            gone[row] -= 1.0
            if gone[row] <= 0.0:
                gone[row], xs[row], ys[row] = 0.0, start_x[row], start_y[row]
    creatures, x, y, away = bodies[CREATURES]
    for c in range(len(creatures)):
        reward[c] = 0.0
        for f in range(len(foods) if away[c] == 0.0 else 0):
            food = foods[f]
            (things, xs, ys, gone), (bitten, _, _), row = bodies[food.table], states[food.table], food.row
            reach = creatures[c].radius + things[row].radius + _MOUTH
            if edible[c, f] and gone[row] == 0.0 and (xs[row] - x[c]) ** 2 + (ys[row] - y[c]) ** 2 <= reach**2:
                reward[c] = food.reward
                bitten[row] += 1.0
                if bitten[row] >= food.bites:
                    bitten[row], gone[row] = 0.0, food.regrow if food.regrow else -1.0
                    eaten[c] += 1
                break
    last_reward[0] = reward[0]
    total[0] += reward[0]


def leftovers(model: Model) -> Any:
    """What `lower_feeding` reads of the state, which an undo or a rewind can bring back."""
    tables = model.objects, model.creatures
    away = [[row for row in table.state("gone").nonzero()[0].tolist() if not table["food"][row]] for table in tables]
    return away, np.count_nonzero(model.creatures.state("reward")) > 0 and not any(any(each["food"]) for each in tables)


def lower_feeding(context: Context, bodies: Any) -> None:
    model = context.model
    tables, creatures = (model.objects, model.creatures), model.creatures
    # What has been eaten comes back even if it is food no more, and a last reward fades.
    rows = [np.flatnonzero(table["food"].astype(bool) | (table.state("gone") > 0)) for table in tables]
    reward: Floats = creatures.state("reward")
    if not any(map(len, rows)) and not reward.any():
        return
    given = np.concatenate([table["food"][some] for table, some in zip(tables, rows, strict=True)])
    table_of, row_of = np.repeat([0, 1], [len(some) for some in rows]), np.concatenate(rows)
    foods = parameters(Food, [food or Food() for food in given], table=table_of, row=row_of)
    kinds = np.concatenate((model.objects["kind"][rows[0]], creatures["look"][rows[1]])).astype(str)
    diets = {diet: np.isin(kinds, _kinds_in(diet)) | (not _kinds_in(diet)) for diet in set(creatures["diet"])}
    edible = np.array([diets[diet] for diet in creatures["diet"]]) & given.astype(bool)
    edible[rows[CREATURES], np.flatnonzero(table_of == CREATURES)] = False
    states = tuple((table.state("bitten"), table["start_x"], table["start_y"]) for table in tables)
    tally = creatures["eaten"], reward, model.episode["reward"], model.episode["total"]
    context.close.append((feed, (foods, edible, bodies, states, tally, model.period, context.clock)))


def _kinds_in(diet: str) -> list[str]:
    return [
        kind for part in diet.lower().replace(";", ",").split(",") for kind in (part.strip(), *part.split()) if kind
    ]
