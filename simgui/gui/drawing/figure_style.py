"""How an exported picture is sized and coloured."""

from typing import Literal

from simgui.spec import Spec, param


class FigureStyle(Spec):
    width: int = param(0, "0 takes the panel's. A PNG has twice as many pixels each way.", unit="px", ge=0, le=4000)
    height: int = param(
        0, "0 takes the panel's, or keeps its shape if only the width is given.", unit="px", ge=0, le=4000
    )
    text_size: float = param(
        100.0, "Larger text and lines suit a slide, or a figure that is printed small.", unit="%", ge=50, le=400
    )
    background: Literal["theme", "light", "dark", "transparent"] = param(
        "theme", "Transparent has the light theme's ink.", titles={"theme": "As in the window"}
    )
    title: str = param(
        "", "Written above the picture. A plot has its own unless this is given.", max_length=200, none="none"
    )

    def size(self, width: int, height: int) -> tuple[int, int]:
        """That of the picture of a panel of this size."""
        scale = self.width / width if self.width else self.height / height if self.height else 1.0
        return max(self.width or round(width * scale), 100), max(self.height or round(height * scale), 100)
