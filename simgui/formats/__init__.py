"""Files to models and back."""

from simgui.formats.document import Document
from simgui.formats.reading import read

__all__ = ["Document", "read"]
