"""The examples' pictures, which scripts/thumbnails.py makes."""

import html
from importlib.resources import files
from pathlib import Path

from simgui.formats import examples
from simgui.gui.drawing import theme

WIDTH, HEIGHT = 240, 150
"""As shown. The files have twice as many pixels each way."""
FOLDER = Path(str(files("simgui.resources"))) / "thumbnails"


def path(name: str) -> Path:
    """In the present theme."""
    return FOLDER / f"{name}-{'dark' if theme.colours() is theme.DARK else 'light'}.jpg"


def tip(name: str) -> str:
    picture = f'<img src="{html.escape(path(name).as_posix())}" width="{WIDTH}" height="{HEIGHT}">'
    rows = [picture] * path(name).exists() + [html.escape(examples.summary(name))]
    return f'<table width="{WIDTH}">{"".join(f"<tr><td>{row}</td></tr>" for row in rows)}</table>'
