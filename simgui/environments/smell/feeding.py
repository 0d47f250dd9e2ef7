"""Food is eaten in bites, and grows back. It gives energy, which living uses up."""

from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.engine.records import Records, parameters
from simgui.environments.smell.bodies import NOWHERE, OF_CREATURES, OF_OBJECTS, Bodies
from simgui.environments.smell.neighbours import END, BodyIndex, cells_near, refile
from simgui.environments.smell.parts import CREATURES, OBJECTS
from simgui.environments.smell.scene import Scene
from simgui.model import Model
from simgui.model.columns import Floats, Ids, distinct
from simgui.model.world import Food, Metabolism
from simgui.rules.base import clip
from simgui.rules.kernel_tools import STEP
from simgui.rules.operators import operator

_MOUTH = 1.0
"""A creature bites across a gap of this width, since sliding along food lifts it off a little."""


def _touched(table: int, c: int, creatures: Any, body: Bodies, menu: Any, index: BodyIndex) -> int:
    """The oldest food in one table that a creature touches and eats, or `NOWHERE`."""
    (places, edible, diets), (things, xs, ys, gone), x, y = menu, body, creatures[1][c], creatures[2][c]
    grid, firsts, nexts = index[0][table], index[1][table], index[2][table]
    found, mouth = NOWHERE, creatures[0][c].radius + _MOUTH
    left, right, top, bottom = cells_near(grid, x, y, 0.0, 0.0, mouth + grid.radius)
    for line in range(top, bottom):
        for cell in range(line * grid.columns + left, line * grid.columns + right):
            o = firsts[cell]
            while o != END:
                squared = (xs[o] - x) ** 2 + (ys[o] - y) ** 2
                if squared <= (mouth + grid.radius) ** 2 and squared <= (mouth + things[o].radius) ** 2:
                    f = places[table, o]
                    if f != NOWHERE and gone[o] == 0.0 and edible[diets[c], f] and (table != OF_CREATURES or o != c):
                        found = f if found == NOWHERE else min(f, found)
                o = nexts[o]
    return found


@operator(writes="bodies states tally", scratch="index")
def feed(
    foods: Records,
    menu: Any,
    bodies: tuple[Bodies, Bodies],
    index: BodyIndex,
    states: Any,
    tally: tuple[Floats, ...],
    timing: Any,
) -> None:
    """Each creature takes a bite of the oldest food that it touches. The first one's reward is the episode's."""
    period, clock, moved = timing
    if (clock[STEP] + 1) % period:
        return
    eaten, reward, last_reward, total = tally
    for table in range(2):
        (_, xs, ys, gone), (_, start_x, start_y) = bodies[table], states[table]
        for row in range(len(gone)):
            if gone[row] > 0.0:
                gone[row] -= 1.0
                if gone[row] <= 0.0:
                    gone[row], xs[row], ys[row], moved = 0.0, start_x[row], start_y[row], 1
    if moved and index[1].shape[1] > 1:  # objects have drifted or come back
        refile(bodies, index)
    away = bodies[OF_CREATURES][3]
    for c in range(len(away)):
        reward[c] = 0.0
        if away[c] != 0.0:
            continue
        f = _touched(OF_OBJECTS, c, bodies[1], bodies[0], menu, index)
        if f == NOWHERE and len(away) > 1:
            f = _touched(OF_CREATURES, c, bodies[1], bodies[1], menu, index)
        if f != NOWHERE:
            food = foods[f]
            gone, bitten, row = bodies[food.table][3], states[food.table][0], food.row
            reward[c] = food.reward
            bitten[row] += 1.0
            if bitten[row] >= food.bites:
                bitten[row], gone[row] = 0.0, food.regrow if food.regrow else -1.0
                eaten[c] += 1
    last_reward[0] = reward[0]
    total[0] += reward[0]


@operator(writes="energy")
def metabolise(creatures: Records, reward: Floats, energy: Floats, period: int, clock: Ids) -> None:
    for c in range(0 if (clock[STEP] + 1) % period else len(creatures)):
        own = creatures[c]
        energy[own.row] = clip(energy[own.row] - own.rest + own.meal * reward[own.row], 0.0, 1.0)


def lower_metabolism(context: Context) -> None:
    creatures = context.model[CREATURES]
    if len(rows := np.flatnonzero(creatures["metabolism"].astype(bool))):
        own = parameters(Metabolism, list(creatures["metabolism"][rows]), row=rows)
        state = creatures.state("reward"), creatures["energy"]
        context.close.append((metabolise, (own, *state, context.model.period, context.clock)))


def leftovers(model: Model) -> object:
    """What `lower_feeding` reads of the state, which an undo or a rewind can bring back."""
    tables = model[OBJECTS], model[CREATURES]
    away = [[row for row in table.state("gone").nonzero()[0].tolist() if not table["food"][row]] for table in tables]
    return away, np.count_nonzero(model[CREATURES].state("reward")) > 0 and not any(
        any(each["food"]) for each in tables
    )


def lower_feeding(context: Context, scene: Scene) -> None:
    model = context.model
    tables, creatures = (model[OBJECTS], model[CREATURES]), model[CREATURES]
    # What has been eaten comes back even if it is food no more, and a last reward fades.
    rows = [np.flatnonzero(table["food"].astype(bool) | (table.state("gone") > 0)) for table in tables]
    reward: Floats = creatures.state("reward")
    if not any(map(len, rows)) and not reward.any():
        return
    given = np.concatenate([table["food"][some] for table, some in zip(tables, rows, strict=True)])
    table_of, row_of = np.repeat([0, 1], [len(some) for some in rows]), np.concatenate(rows)
    foods = parameters(Food, [food or Food() for food in given], table=table_of, row=row_of)
    kinds = np.concatenate((model[OBJECTS]["kind"][rows[0]], creatures["look"][rows[1]])).astype(str)
    diets, diet_of = distinct(creatures["diet"])
    edible = np.array([np.isin(kinds, _kinds_in(diet)) | (not _kinds_in(diet)) for diet in diets]) & given.astype(bool)
    places = np.full((2, max(map(len, tables))), NOWHERE)
    places[table_of, row_of] = np.arange(len(row_of))
    menu = places, edible, diet_of.astype(np.int64)
    states = tuple((table.state("bitten"), table["start_x"], table["start_y"]) for table in tables)
    tally = creatures["eaten"], reward, model.episode["reward"], model.episode["total"]
    timing = model.period, context.clock, int(model[OBJECTS]["speed"].any())
    context.close.append((feed, (foods, menu, scene.bodies, scene.index, states, tally, timing)))


def _kinds_in(diet: str) -> list[str]:
    return [
        kind for part in diet.lower().replace(";", ",").split(",") for kind in (part.strip(), *part.split()) if kind
    ]
