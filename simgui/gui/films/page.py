"""A run as one HTML page, which loads nothing else."""

import base64
import hashlib
import html
import io
import json
from importlib.resources import files
from string import Template

from PySide6.QtGui import QImage

from simgui.editing.clock import counts_seconds
from simgui.formats.markdown import notes_html
from simgui.gui.drawing import theme
from simgui.gui.films.encoding import as_pillow
from simgui.gui.films.recorder import Recorder


def page(recorder: Recorder) -> bytes:
    """Users' text reaches it only escaped, or as notes. Its policy lets no script run but its own."""
    sim, pictures, frames = recorder.session.sim, dict[str, int](), []
    for frame in recorder.frames():
        caption = f"Step {frame.step:,}" + f" · {frame.seconds:.3f} s" * counts_seconds(sim.model)
        frames.append([caption, [pictures.setdefault(_data_url(each), len(pictures)) for each in frame.pictures]])
    folder, colours = files("simgui.resources") / "page", theme.colours()
    script = (folder / "player.js").read_text("utf-8")
    filled = Template((folder / "page.html").read_text("utf-8")).substitute(
        title=html.escape(sim.files.title),
        panels="".join(f'<img alt="{html.escape(title)}">' for title in recorder.titles),
        notes=notes_html(sim.model),
        run=json.dumps({"rate": recorder.film.frame_rate, "frames": frames, "pictures": list(pictures)}),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        scheme="dark" if colours is theme.DARK else "light",
        **{name: getattr(colours, name).name() for name in ("window", "surface", "text", "line", "accent")},
    )
    return filled.encode()


def _data_url(picture: QImage) -> str:
    as_pillow(picture).save(buffer := io.BytesIO(), "WEBP", quality=85, method=2)
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()
