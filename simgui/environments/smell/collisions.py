"""How far a round body gets along a straight line. A contact is a distance, and the unit vector towards what is hit."""

import math

from simgui.environments.smell.bodies import NOWHERE, OF_CREATURES, OF_OBJECTS, Bodies
from simgui.environments.smell.neighbours import END, BodyIndex, WallIndex, cells_near
from simgui.environments.smell.scene import SceneArrays
from simgui.model.world import WALL_RADIUS
from simgui.rules.arrays import Parameters
from simgui.rules.base import clip

Contact = tuple[float, float, float]
Mover = tuple[float, float, float, float, float, bool]
"""Its x, y and radius, its direction as east and south, and whether only solid bodies stop it."""
WRAP = 1
_SLIDE = 0
_GRAZING = 1e-9  # rounding must not stop what moves along a surface
_MOST_CONTACTS = 3


def direction(heading: float) -> tuple[float, float]:
    """East and south. Rounding keeps a move along an axis exactly on it."""
    east, south = math.cos(math.radians(heading)), -math.sin(math.radians(heading))
    return (0.0 if abs(east) < 1e-12 else east), (0.0 if abs(south) < 1e-12 else south)


def heading_of(east: float, south: float) -> float:
    return math.degrees(math.atan2(-south, east)) % 360.0


def _at_disc(dx: float, dy: float, radius: float, east: float, south: float, first: Contact) -> Contact:
    """The disc is at (dx, dy) from the mover. Returns whichever contact comes first."""
    ahead, aside = dx * east + dy * south, dx * south - dy * east
    if ahead > _GRAZING and abs(aside) < radius - _GRAZING:
        free = max(ahead - math.sqrt(radius**2 - aside**2), 0.0)
        if free < first[0]:
            dx, dy = dx - free * east, dy - free * south
            apart = math.sqrt(dx**2 + dy**2)
            return free, dx / apart, dy / apart
    return first


def _at_wall(x: float, y: float, reach: float, east: float, south: float, wall: Parameters, first: Contact) -> Contact:
    dx, dy = wall.x - x, wall.y - y
    across = dx * wall.south - dy * wall.east
    if abs(across) < reach + first[0]:
        side = math.copysign(1.0, across)
        closing = side * (east * wall.south - south * wall.east)
        if closing > _GRAZING:
            free = max(abs(across) - reach, 0.0) / closing
            along = (free * east - dx) * wall.east + (free * south - dy) * wall.south
            if free < first[0] and 0.0 <= along <= wall.length:
                first = free, side * wall.south, -side * wall.east
        first = _at_disc(dx, dy, reach, east, south, first)
        first = _at_disc(dx + wall.length * wall.east, dy + wall.length * wall.south, reach, east, south, first)
    return first


def at_walls(x: float, y: float, radius: float, east: float, south: float, index: WallIndex, first: Contact) -> Contact:
    (walls, grids, starts), reach = index, radius + WALL_RADIUS
    grid = grids[0]
    left, right, top, bottom = cells_near(grid, x, y, first[0] * east, first[0] * south, reach + grid.slack)
    for line in range(top, bottom):
        for place in range(starts[line * grid.columns + left], starts[line * grid.columns + right]):
            first = _at_wall(x, y, reach, east, south, walls[place], first)
    return first


def _at_table(
    table: int, own: int, mover: Mover, body: Bodies, index: BodyIndex, first: Contact
) -> tuple[Contact, int]:
    (x, y, radius, east, south, solid_only), (others, xs, ys, gone) = mover, body
    grid, firsts, nexts, hit = index[0][table], index[1][table], index[2][table], NOWHERE
    widest = radius + grid.radius
    left, right, top, bottom = cells_near(grid, x, y, first[0] * east, first[0] * south, widest)
    for line in range(top, bottom):
        for cell in range(line * grid.columns + left, line * grid.columns + right):
            o = firsts[cell]
            while o != END:
                dx, dy = xs[o] - x, ys[o] - y
                # Most are ruled out by their place alone, so that their records stay out of the cache.
                close = abs(dx * south - dy * east) < widest and 0.0 < dx * east + dy * south < first[0] + widest
                if close and o != own and gone[o] == 0.0 and (others[o].solid or not solid_only):
                    contact = _at_disc(dx, dy, radius + others[o].radius, east, south, first)
                    if contact[0] < first[0]:
                        first, hit = contact, o
                o = nexts[o]
    return first, hit


def at_bodies(
    creature: int, mover: Mover, bodies: tuple[Bodies, Bodies], index: BodyIndex, first: Contact
) -> tuple[Contact, int, int]:
    """Also returns the table and the row of what a creature meets first, unless that is `NOWHERE`."""
    first, row = _at_table(OF_OBJECTS, NOWHERE, mover, bodies[0], index, first)
    if len(bodies[1][1]) > 1:
        first, other = _at_table(OF_CREATURES, creature, mover, bodies[1], index, first)
        if other != NOWHERE:
            return first, OF_CREATURES, other
    return first, OF_OBJECTS, row


def at_edges(x: float, y: float, east: float, south: float, world: Parameters, first: Contact) -> Contact:
    if world.edges != WRAP:
        room = max(world.width - x if east > 0.0 else x, 0.0)
        if abs(east) > _GRAZING and room < first[0] * abs(east):
            first = room / abs(east), math.copysign(1.0, east), 0.0
        room = max(world.height - y if south > 0.0 else y, 0.0)
        if abs(south) > _GRAZING and room < first[0] * abs(south):
            first = room / abs(south), 0.0, math.copysign(1.0, south)
    return first


def within(x: float, y: float, world: Parameters) -> tuple[float, float]:
    if world.edges == WRAP and not (0.0 <= x < world.width and 0.0 <= y < world.height):
        return x % world.width, y % world.height
    return clip(x, 0.0, world.width), clip(y, 0.0, world.height)


def travel(creature: int, heading: float, distance: float, scene: SceneArrays) -> tuple[float, float, bool, float]:
    """Where a creature's move ends, whether it bumps into something, and in which direction that lies."""
    bodies, index, walls, worlds = scene
    (own, xs, ys, _), world = bodies[OF_CREATURES], worlds[0]
    x, y, radius, solid = xs[creature], ys[creature], own[creature].radius, own[creature].solid
    east, south = direction(heading)
    if distance < 0.0:
        east, south, distance = -east, -south, -distance
    wanted_east, wanted_south, bumped, bearing = east, south, False, 0.0
    for _attempt in range(_MOST_CONTACTS):
        contact = at_walls(x, y, radius, east, south, walls, (distance, 0.0, 0.0))
        if solid:
            contact = at_bodies(creature, (x, y, radius, east, south, True), bodies, index, contact)[0]
        free, hit_east, hit_south = at_edges(x, y, east, south, world, contact)
        x, y = x + free * east, y + free * south
        if free == distance:
            break
        if not bumped:
            bumped, bearing = True, heading_of(hit_east, hit_south)
        # It goes on with the part of its wish that runs along the surface.
        along = wanted_east * hit_south - wanted_south * hit_east
        if abs(along) < _GRAZING or (free == contact[0] and world.blocked != _SLIDE):
            break
        east, south = math.copysign(1.0, along) * hit_south, -math.copysign(1.0, along) * hit_east
        distance = (distance - free) * abs(along)
    x, y = within(x, y, world)
    return x, y, bumped, bearing
