"""Notes written on the canvas."""

from simgui.model.network import coordinate
from simgui.spec import Spec, param


class Text(Spec):
    """Plain text on the canvas. Its place is its top-left corner."""

    text: str = param("Note", "What it says.", max_length=100_000, multiline=True, cosmetic=True)
    size: float = param(13.0, "The height of its letters.", ge=4, le=200, cosmetic=True)
    x: float = coordinate(0.0, "Its place on the canvas, rightwards.", advanced=True, cosmetic=True)
    y: float = coordinate(0.0, "Its place on the canvas, downwards.", advanced=True, cosmetic=True)
