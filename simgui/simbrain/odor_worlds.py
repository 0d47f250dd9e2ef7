"""Simbrain's XML worlds of 2004, and of versions 2 and 3."""

import math
from dataclasses import dataclass

from simgui.model.world import LOOKS, SIGNATURES, Food, Range, World
from simgui.simbrain.draft import Body, Draft, Fields
from simgui.simbrain.markup import Node, letters

_KINDS = {letters(kind): kind for kind in SIGNATURES}
_STAND_INS = {"flax": "flower", "poison": "mushroom"}
_SHAPES = ("linear", "step", "gaussian", "quadratic")
_SPRITE_SIZES = {"mouse": 40.0, "circle": 40.0}
_OBJECT_SIZE, _PERSON_SIZE = 32.0, 96.0


@dataclass
class Agent:
    """A creature of Simbrain 3, with what couplings may name."""

    body: Body
    node: Node
    parts: dict[str, Node]
    """By keys such as sensor:Sensor_1."""


def add_early_world(root: Node, component: str, draft: Draft) -> None:
    """Before version 3, a thing's place is its centre."""
    solid, entities = root.flag("objectInhibitsMovement", True), root.all("worldEntity")
    usual = {"increment": 2.0, "turn": 1.0} if entities else {"increment": 5.0, "turn": World.field("turn").default}
    for node in entities + root.all("entity"):
        if node.kind == "wall":
            _add_wall(node, draft)
            continue
        picture = node.text("imageName")
        fields = {"x": node.number("x"), "y": node.number("y"), "solid": solid, "food": _food(node, draft)}
        fields |= _smell(node["stimulus"] or node, node.text("name") or picture.partition(".")[0], draft)
        if node.kind.endswith("agent") or picture == "null":  # in 2004 the creature had no picture
            fields |= {
                "heading": node.number("orientation"),
                "whisker_angle": min(abs(math.degrees(node.number("whiskerAngle", math.pi / 4))), 180),
                "whisker_length": abs(node.number("whiskerLength", 23.0)),
            }
            speeds = node.number("movementIncrement", usual["increment"]), node.number("turnIncrement", usual["turn"])
            draft.bodies.append(Body(node.text("name", "creature"), component, fields, speeds))
        else:
            draft.objects.append(fields | {"kind": _kind(picture, draft)})
    edges = "stop" if root.flag("useLocalBounds") else "wrap"
    draft.world = _world(draft, root.number("worldWidth", 300.0), root.number("worldHeight", 300.0), edges, usual)


def add_world(root: Node, component: str, draft: Draft) -> dict[str, Agent]:
    """Version 3. Returns the creatures by the names that couplings use."""
    agents, entities, wraps = {}, dict.fromkeys(root["entityList"].items()), root.flag("wrapAround", True)
    # Simbrain wraps a creature by its picture's corner, and we by its centre, so the whole scene shifts by that much.
    halves = [_half_size(node) for node in entities if node.kind == "rotatingentity"]
    shift = halves[0] if halves and wraps else 0.0
    for node in entities:
        name, rotates = node.text("id") or node.text("name", "Entity"), node.kind == "rotatingentity"
        look = letters(node.text("entityType", "Mouse"))
        half = _half_size(node) - shift
        fields: Fields = {"x": node.number("x") + half, "y": node.number("y") + half, "food": _food(node, draft)}
        fields |= _smell(node["smellSource"], name, draft) | {"solid": root.flag("objectsBlockMovement")}
        if (behaviour := node["behavior"]) and behaviour.kind != "stationarybehavior":
            draft.report.add(f"Things with the behaviour {behaviour.title} stay still", name)
        if not rotates:
            pictures = node["animation"]["imageNames"].items()
            draft.objects.append(fields | {"kind": _kind(pictures[0].value() if pictures else "", draft)})
            if node["sensors"].items() or node["effectors"].items():
                draft.report.add("Objects have no sensors or effectors", name)
            continue
        if wraps and half:
            draft.report.add(f"Creatures of another size than the first wrap {abs(half):g} pixels early or late", name)
        if look not in LOOKS:
            draft.report.add("Creatures that have no drawing here are mice", f"{name}: {look}")
        parts = {
            f"{role}:{part.text('id')}": part for role in ("sensor", "effector") for part in node[f"{role}s"].items()
        }
        _check_parts(parts, name, draft)
        fields |= {"heading": node.number("heading"), "look": look if look in LOOKS else "mouse"}
        body = Body(name, component, fields | _whiskers(parts) | {"turns_first": _turns_first(parts)}, (1.0, 1.0))
        draft.bodies.append(body)
        agents[node.text("name", name)] = Agent(body, node, parts)
    edges = "wrap" if wraps else "stop"
    if agents and not wraps:
        draft.report.add("Creatures stop when their centre reaches an edge of the world")
    if agents and root.flag("objectsBlockMovement"):
        draft.report.add("Things collide as discs, not boxes, and a blocked creature can still turn")
    speeds = {"increment": 4.0, "turn": 4.0}
    draft.world = _world(draft, root.number("width", 450.0), root.number("height", 450.0), edges, speeds)
    return agents


def _half_size(entity: Node) -> float:
    """From the corner of its picture to the centre, in pixels along each axis."""
    if entity.kind != "rotatingentity":
        return _OBJECT_SIZE / 2
    return _SPRITE_SIZES.get(letters(entity.text("entityType", "Mouse")), _PERSON_SIZE) / 2


def _check_parts(parts: dict[str, Node], name: str, draft: Draft) -> None:
    for part in parts.values():
        if part.kind not in ("smellsensor", "bumpsensor", "straightmovement", "turning"):
            draft.report.add(f"The sensor or effector {part.title} has no counterpart", name)


def _whiskers(parts: dict[str, Node]) -> Fields:
    for part in parts.values():
        if 0 < part.number("theta") <= math.pi and part.number("radius") > 0:
            return {"whisker_angle": math.degrees(part.number("theta")), "whisker_length": part.number("radius")}
    return {}


def _turns_first(parts: dict[str, Node]) -> bool:
    return next((part.kind for part in parts.values() if part.kind in ("turning", "straightmovement")), "") == "turning"


def _world(draft: Draft, width: float, height: float, edges: str, speeds: Fields) -> World:
    """It holds everything, even if the window that Simbrain showed it in did not."""
    things = draft.objects + [body.fields for body in draft.bodies]
    size: Fields = {
        name: max(given, 10, *(thing[axis] + 20 for thing in things if thing[axis] > given))
        for name, given, axis in (("width", width, "x"), ("height", height, "y"))
    }
    if size != {"width": width, "height": height}:
        draft.report.add(f"The world is larger than {width:g} by {height:g}, so that it holds everything")
    fields: Fields = {"edges": edges, "blocked": "stop"}
    return World(**size, **fields, **speeds)


def _kind(picture: str, draft: Draft) -> str:
    name = picture.strip().rpartition("/")[2].partition(".")[0][:100]
    if letters(name) in _KINDS:
        return _KINDS[letters(name)]
    draft.report.add("Objects that have no drawing here get another", name)
    return _STAND_INS.get(letters(name), name or "object")


def _smell(node: Node, name: str, draft: Draft) -> Fields:
    if not (signature := (node["stimulusVector"] or node["stim"]).numbers()):
        return {}
    shape = node.text("decayFunction", "linear").lower()
    if shape not in _SHAPES:
        draft.report.add(f"Smells with the fall-off {shape[:40]} fade linearly", name)
    if node.flag("addNoise") or node.flag("noise"):
        draft.report.add("Smells have no noise of their own; input neurons that open with the world get it", name)
        draft.smell_noise = max(draft.smell_noise, node.number("noiseLevel", node["noise"].number("level")))
    far = max(node.number("stimulusDispersion", node.number("dispersion", 100.0)), 0)
    fields: Fields = {"shape": shape if shape in _SHAPES else "linear", "peak": max(node.number("peak"), 0)}
    return {"signature": tuple(signature), "range": Range(near=0, far=far, **fields)}


def _food(node: Node, draft: Draft) -> Food | None:
    if not node.flag("edible"):
        return None
    if (chance := node.number("resurrectionProb")) > 0:
        draft.report.add("Food grows back after the average wait, not at random")
    regrow = max(1, round(1 / max(chance, 1e-9))) if chance > 0 else 0
    return Food(bites=max(1, int(node.number("bitesToDie", 30))), regrow=regrow)


def _add_wall(node: Node, draft: Draft) -> None:
    left, top = node.number("x"), node.number("y")
    right, bottom = left + node.number("width"), top + node.number("height")
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    for (x1, y1), (x2, y2) in zip(corners, corners[1:] + corners[:1], strict=True):
        draft.walls.append({"x1": x1, "y1": y1, "x2": x2, "y2": y2})
    if node.flag("edible") or any(node["stimulus"]["stimulusVector"].numbers()):
        draft.report.add("Walls have no smell and cannot be eaten")
